package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// Writing the file of -o: whole or not at all, and never over what the command reads.

func (f outputFlags) outputFile() string { return f.Output }

func (c *mergeCommand) inputs() []string { return c.Files }

// refuseOverwriting stops a command whose output is one of its inputs, by whatever name or link.
func refuseOverwriting(command any) error {
	c, ok := command.(interface {
		inputs() []string
		outputFile() string
	})
	if !ok {
		return nil
	}
	output, _ := os.Stat(c.outputFile())
	for _, name := range c.inputs() {
		input, _ := os.Stat(name)
		if name == "-" {
			input, _ = os.Stdin.Stat()
		}
		if os.SameFile(input, output) && output.Mode().IsRegular() {
			return fmt.Errorf("-o %s would overwrite a file that this command reads: choose another name", c.outputFile())
		}
	}
	return nil
}

// checkWritable finds a bad output path before the work is spent.
func (f outputFlags) checkWritable() error {
	info, err := os.Stat(f.Output)
	if err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a directory", f.Output)
	}
	if f.Output == "" || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	return withTemporary(f.Output, (*os.File).Close)
}

func (f outputFlags) write(data []byte) error {
	if f.Output == "" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if err := f.checkWritable(); err != nil {
		return err
	}
	old, err := os.Stat(f.Output)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(f.Output, data, 0o666) // A pipe or a device cannot be replaced.
	}
	if target, err := filepath.EvalSymlinks(f.Output); err == nil {
		f.Output = target
	}
	return withTemporary(f.Output, func(file *os.File) error {
		if old != nil {
			_ = file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
		}
		_, err := file.Write(data)
		if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		return os.Rename(file.Name(), f.Output) // It replaces the old file in one step, on Windows too.
	})
}

// withTemporary hands a new file beside the named one to use, which must close it, and then removes it if it is still
// there. Meanwhile interrupts wait, since the process would end with the file left behind.
func withTemporary(name string, use func(*os.File) error) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, hangUp)
	defer signal.Stop(signals)
	defer deferInterrupt()()

	file, err := os.OpenFile(filepath.Join(filepath.Dir(name), ".monro-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		defer os.Remove(file.Name())
		err = use(file)
	}
	if cause := errors.Unwrap(err); cause != nil { // without the temporary name
		return fmt.Errorf("cannot write %s: %w", name, cause)
	}
	return err
}

// hangUp is SIGHUP, which package syscall does not name on every platform.
const hangUp = syscall.Signal(1)

package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Were the interrupt not held off, it would end the test's process.
func TestAnInterruptLeavesNoTemporaryFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	dir := t.TempDir()
	err := withTemporary(filepath.Join(dir, "out.csv"), func(file *os.File) error {
		self, err := os.FindProcess(os.Getpid())
		if err == nil {
			err = self.Signal(os.Interrupt)
		}
		time.Sleep(50 * time.Millisecond)
		return errors.Join(err, file.Close())
	})
	if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("got %v, with %v left", err, left)
	}
}

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	name := filepath.Join(t.TempDir(), "private.csv")
	if err := os.WriteFile(name, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(name)
	if err := (outputFlags{Output: name}).write([]byte("new")); err != nil {
		t.Fatal(err)
	}
	after, _ := os.Stat(name)
	data, _ := os.ReadFile(name)
	if files, _ := os.ReadDir(filepath.Dir(name)); string(data) != "new" || after.Mode() != before.Mode() || len(files) != 1 {
		t.Errorf("got %q with the mode %v, among %v", data, after.Mode(), files)
	}
}

// Serves dist/ on loopback, at the port in PORT.

import { host } from "./host.ts";

const port = Number(process.env.PORT || 8080);
try {
  // A page elsewhere may then load the element, as Share's markup has it do.
  const { url } = await host("dist", { port, headers: { "access-control-allow-origin": "*" } });
  console.log(`Monro is at ${url}`);
} catch (error) {
  console.error(`Cannot serve: ${(error as Error).message}\nChoose another port: make serve PORT=8081`);
  process.exitCode = 1;
}

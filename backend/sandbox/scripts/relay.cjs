// Joins stdin and stdout to a port on the loopback address. Arguments: the port, and how often to try it.
const [port, tries] = process.argv.slice(1).map(Number);

function connect(attempt) {
  const ipv6 = attempt % 2 === 1;
  const socket = require("net").connect({ port, host: ipv6 ? "::1" : "127.0.0.1", noDelay: true });
  socket.on("error", () => {
    if (attempt + 1 === 2 * tries) process.exit(1);
    setTimeout(connect, ipv6 ? 50 : 0, attempt + 1);
  });
  socket.on("connect", () => {
    const leave = () => process.stdout.write("", () => process.exit(0));
    socket.removeAllListeners("error").on("error", leave).on("end", leave);
    process.stdin.on("end", leave).pipe(socket).pipe(process.stdout, { end: false });
  });
}

connect(0);

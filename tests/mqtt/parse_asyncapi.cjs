// Prints what the AsyncAPI parser makes of the document on standard input.
const { readFileSync } = require("node:fs");
const { Parser } = require("@asyncapi/parser");

new Parser().parse(readFileSync(0, "utf8")).then(({ document, diagnostics }) => {
  const problems = diagnostics.filter(({ severity }) => severity <= 1); // errors and warnings
  console.log(
    JSON.stringify({
      problems: problems.map(({ message, path }) => `${path.join("/")}: ${message}`),
      addresses: document ? document.channels().all().map((channel) => channel.address()) : [],
      messages: document ? document.components().messages().all().map((one) => one.id()) : [],
    }),
  );
});

// Prints what the AsyncAPI parser makes of each document in the list on standard input.
const { readFileSync } = require("node:fs");
const { Parser } = require("@asyncapi/parser");

async function parse(text) {
  const { document, diagnostics } = await new Parser().parse(text);
  const problems = diagnostics.filter(({ severity }) => severity <= 1); // errors and warnings
  return {
    problems: problems.map(({ message, path }) => `${path.join("/")}: ${message}`),
    addresses: document ? document.channels().all().map((channel) => channel.address()) : [],
    messages: document ? document.components().messages().all().map((one) => one.id()) : [],
  };
}

Promise.all(JSON.parse(readFileSync(0, "utf8")).map(parse)).then((results) =>
  console.log(JSON.stringify(results)),
);

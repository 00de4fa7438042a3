// The official TypeScript client: it makes the calls in its first argument, and
// prints the outcomes as one JSON list. The other arguments are a URL or a command.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** @typedef {{name: string, arguments: Record<string, unknown>}} Call */

const [json, target, ...args] = process.argv.slice(2);

/** @type {Call[]} */
const calls = JSON.parse(json);

const client = new Client({ name: "typescript", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args }),
);

const { tools } = await client.listTools();

/** @type {string[]} */
const outcomes = [client.getServerVersion()?.name ?? "", tools.map((tool) => tool.name).join(" ")];
for (const call of calls) {
  const result = await client.callTool(call, undefined, { onprogress: () => {} });
  outcomes.push(/** @type {{text: string}[]} */ (result.content)[0].text);
}
console.log(JSON.stringify(outcomes));
await client.close();

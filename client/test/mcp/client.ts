import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

/** The official client, connected with a bearer token. */
export async function connect(url: string, token: string, mode: 'legacy' | 'auto' = 'auto'): Promise<Client> {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
  return client;
}

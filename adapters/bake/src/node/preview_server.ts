// The sockets of `kiln preview`. The program makes every answer.
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Program } from '../module.js';

export class PreviewServer {
  private response?: ServerResponse;
  isWanted = false;

  listen(program: Program, address: string, port: number, mayTakeAnother: boolean): void {
    this.isWanted = true;
    const server = createServer(({ method, headers, url = '' }, response) => {
      if (method !== 'GET' && method !== 'HEAD') return void response.writeHead(405).end();
      this.response = response;
      const request = [method === 'GET', headers.host ?? '', url.replace(/\?.*/, '')];
      program.ccall('kilnOnRequest', null, ['boolean', 'string', 'string'], request);
    });
    const tell = (bound: number): void => program.ccall('kilnOnListening', null, ['number'], [bound]);
    server.once('listening', () => tell((server.address() as AddressInfo).port));
    server.once('error', () => {
      if (mayTakeAnother) return void server.listen(0, address);
      tell(-1);
      process.exit(1);
    });
    server.listen(port, address);
  }

  respond(status: number, headers: Record<string, string>, body: Uint8Array): void {
    this.response?.writeHead(status, headers).end(body);
  }
}

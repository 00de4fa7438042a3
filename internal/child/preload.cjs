// Sends fetch, node:http and node:https through the proxy in HTTPS_PROXY. Node 20
// reads no proxy variable, and later releases do so only for their default agents.
'use strict';
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const tls = require('node:tls');

function install(proxy) {
  const credentials = decodeURIComponent(`${proxy.username}:${proxy.password}`);
  const headers = { 'proxy-authorization': `Basic ${Buffer.from(credentials).toString('base64')}` };
  const exempt = (process.env.NO_PROXY || process.env.no_proxy || '').split(/[\s,]+/);

  // A client that speaks to the proxy by itself needs no tunnel to it.
  const isDirect = (host, port) =>
    `${host}:${port}` === proxy.host || ['*', host, `${host}:${port}`].some((name) => exempt.includes(name));

  function tunnel(host, port, done) {
    const path = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
    const createConnection = () => net.connect(proxy.port, proxy.hostname);
    http.request({ method: 'CONNECT', path, headers, createConnection })
      .once('error', done)
      .once('connect', (answer, socket) => {
        if (answer.statusCode === 200) return done(null, socket);
        socket.destroy();
        done(new Error(`the proxy answered ${answer.statusCode}`));
      })
      .end();
  }

  for (const { Agent } of [http, https]) {
    const connect = Agent.prototype.createConnection;
    Agent.prototype.createConnection = function (options, done) {
      if (typeof done !== 'function' || !options.port || options.socketPath || options.socket || isDirect(options.host, options.port)) {
        return connect.apply(this, arguments);
      }
      tunnel(options.host, options.port, (error, socket) => {
        done(error, error || Agent === http.Agent ? socket : connect.call(this, { ...options, socket }));
      });
    };
  }

  // Node does not export the class behind fetch. Reading Response makes its one
  // instance; where that has the second key, the first holds a wrapper around it.
  const [first, second] = [1, 2].map((version) => Symbol.for(`undici.globalDispatcher.${version}`));
  if (!globalThis.Response || !globalThis[first]) return;
  const key = globalThis[second] ? second : first;
  globalThis[key] = new globalThis[key].constructor({
    connect({ hostname, port, protocol }, done) {
      const host = hostname.replace(/^\[|\]$/g, '');
      const secure = protocol === 'https:';
      port ||= secure ? 443 : 80;
      const ready = (error, socket) => {
        if (error || !secure) return done(error, socket);
        const servername = net.isIP(host) ? undefined : host;
        const encrypted = tls.connect({ socket, host, servername }, () => done(null, encrypted.off('error', done)));
        encrypted.once('error', done);
      };
      if (!isDirect(host, port)) return tunnel(host, port, ready);
      const socket = net.connect(port, host, () => ready(null, socket.off('error', done))).once('error', done);
    },
  });
  if (key === second) {
    const Wrapper = globalThis[first].constructor;
    globalThis[first] = globalThis[key] instanceof Wrapper ? globalThis[key] : new Wrapper(globalThis[key]);
  }
}

if (/^http:\/\/reprise:/.test(process.env.HTTPS_PROXY)) install(new URL(process.env.HTTPS_PROXY));

run: {jobs: 2, history: true, mask: true}
ui: {port: 4884, host: 127.0.0.1, open: false}
http:
  cookies: true
  followRedirects: true
  maxRedirects: 5
  maxResponseBytes: 1000000
  tls: {insecure: false}
guard:
  allowedHosts: [127.0.0.1, "*.shop.example"]
replay:
  match: [sequence, body, sorted-query]
  ignoreQuery: [cachebust]
  ignoreFields: [sentAt]
  streams: true
mask:
  fields: [iban]
  headers: [x-tenant]
  patterns: ['/hooks/(\w+)']
  keep: [REGION]
mcp:
  servers:
    weather:
      command: [testserver]
      env: {WEATHER_KEY: "{{env.WEATHER_KEY}}"}
  scrubFields: [ticket]
destinations:
  dev:
    url: "{{env.API}}"
    type: local
    enabled: true
    allowPrivate: true
    headers: {X-Preview-Key: "{{env.PREVIEW_KEY}}"}
  off: {url: "https://preview.shop.example", type: test, enabled: false}
drift:
  ignore: [$.at]
  authPaths: [/account]
  user: {id: $.sub, roles: $.roles}
  login:
    flow: shared/login-as.yaml
    headers: {Authorization: "Bearer {{token}}"}
  logout: {flow: shared/logout.yaml}
  checkpoint: {take: [reprise, --version], restore: [reprise, --version], drop: [reprise, --version]}

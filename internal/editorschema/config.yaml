$schema: https://json-schema.org/draft/2020-12/schema
title: reprise config
description: The project's reprise.yaml. A flag beats a flow, which beats this file.
type: [object, "null"]
additionalProperties: false
properties:
  run:
    description: Defaults for the flags of reprise run.
    type: object
    additionalProperties: false
    properties:
      env: { $ref: "#/$defs/name", description: The environment to run in. It beats a flow's env. }
      report:
        description: The reports to write, as a list or with commas between them.
        anyOf:
          - { type: array, uniqueItems: true, items: { enum: [junit, tap, html, github] } }
          - { type: string, pattern: "^ *(junit|tap|html|github) *(, *(junit|tap|html|github) *){0,3}$" }
      reportFile: { $ref: "#/$defs/name", description: Where the report is written. }
      history: { type: boolean, default: true, description: Keep a history of steps. }
      mask: { type: boolean, default: true, description: Mask secrets on stdout. Files are always masked. }
      jobs: { type: integer, minimum: 1, maximum: 32, default: 1, description: How many flows run at once. }
      openapi:
        description: "OpenAPI specs that every answer is checked against, from this file's folder."
        anyOf:
          - { $ref: "#/$defs/name" }
          - { type: array, items: { $ref: "#/$defs/name" } }
  ui:
    description: Accepted so that a klaus config loads.
    type: object
    additionalProperties: false
    properties:
      port: { type: integer, minimum: 1, maximum: 65535, default: 4884, description: The port to listen on. }
      host: { $ref: "#/$defs/name", default: 127.0.0.1, description: The address to listen on. }
      open: { type: boolean, default: true, description: Open a browser. }
  http:
    description: How requests are sent.
    type: object
    additionalProperties: false
    properties:
      followRedirects: { $ref: "#/$defs/followRedirects" }
      maxRedirects: { $ref: "#/$defs/maxRedirects" }
      cookies: { $ref: "#/$defs/cookies" }
      maxResponseBytes: { $ref: "#/$defs/maxResponseBytes" }
      auth: { $ref: "#/$defs/auth" }
      proxy: { type: string, minLength: 1, description: "An http or https URL. It may read {{env.NAME}}." }
      tls:
        description: Certificates, as PEM files relative to this one.
        type: object
        additionalProperties: false
        dependentRequired: { cert: [key], key: [cert] }
        properties:
          ca: { $ref: "#/$defs/name", description: A certificate authority to trust. }
          cert: { $ref: "#/$defs/name", description: The client's certificate. }
          key: { $ref: "#/$defs/name", description: The client's private key. }
          insecure: { type: boolean, default: false, description: Do not verify the server's certificate. }
  guard:
    description: Limits on where requests may go.
    type: object
    additionalProperties: false
    properties:
      allowedHosts:
        description: "The only hosts that may be reached: host, *.domain.tld or [ipv6], each with an optional :port."
        $ref: "#/$defs/names"
        minItems: 1
  destinations:
    description: The places, by name, to which drift and resend may send.
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: { type: string, description: "An http or https URL, to which recorded paths are added. It may read {{env.NAME}}." }
        type: { $ref: "#/$defs/name", examples: [local, development, test], description: "Nothing is sent unless it is local, development or test." }
        enabled: { type: boolean, default: true, description: Allow sending. }
        allowPrivate: { type: boolean, default: true, description: Allow loopback and private addresses. }
        headers: { type: object, additionalProperties: { type: string }, description: "Sent with every request. Each value reads {{env.NAME}}." }
  drift:
    description: How recorded requests are sent again and compared.
    type: object
    additionalProperties: false
    properties:
      ignore: { $ref: "#/$defs/names", description: JSONPaths whose differences do not count. }
      authPaths: { $ref: "#/$defs/names", description: More paths under which no write is sent. }
      user:
        description: How the proxy learns who is calling.
        type: object
        additionalProperties: false
        properties:
          whoami: { type: string, pattern: "^/", description: "The path of a GET that describes its caller. Without it, JWT claims are read." }
          id: { $ref: "#/$defs/name", description: The JSONPath of the id. }
          roles: { $ref: "#/$defs/name", description: The JSONPath of the roles. }
      login:
        description: How a recorded user is logged in.
        type: object
        additionalProperties: false
        required: [flow, headers]
        properties:
          flow: { $ref: "#/$defs/name", description: "A flow, relative to this file. It gets the variables user and baseUrl." }
          headers: { type: object, additionalProperties: { type: [string, number, boolean] }, description: "The headers that carry the login, made from its captures." }
      logout:
        description: How that user is logged out at the end.
        type: object
        additionalProperties: false
        required: [flow]
        properties:
          flow: { $ref: "#/$defs/name", description: "A flow, relative to this file. Its requests carry the headers of the login." }
      checkpoint:
        description: The commands around drift --writes, each a program and its arguments.
        type: object
        additionalProperties: false
        required: [take, restore]
        properties:
          take: { $ref: "#/$defs/names", minItems: 1, description: Saves a copy of the data. }
          restore: { $ref: "#/$defs/names", minItems: 1, description: Puts the copy back. }
          drop: { $ref: "#/$defs/names", minItems: 1, description: Deletes the copy. }
          timeoutMs: { type: number, exclusiveMinimum: 0, default: 600000, description: The time allowed for each command. }
  browser:
    description: The browser that makes visits.
    type: object
    additionalProperties: false
    properties:
      path: { $ref: "#/$defs/name", description: "Chromium or Chrome: a name on the PATH, or a path relative to this file." }
  replay: { $ref: "#/$defs/replay" }
  mask:
    description: What is secret, beyond the built-in rules.
    type: object
    additionalProperties: false
    properties:
      fields: { $ref: "#/$defs/names", description: "Names of JSON members, form fields and query parameters that hold secrets." }
      headers: { $ref: "#/$defs/names", description: Names of headers that hold secrets. }
      patterns: { $ref: "#/$defs/names", description: RE2 patterns that match secrets. }
      keep: { $ref: "#/$defs/names", description: Names that are not secret. }
  mcp:
    description: MCP servers, and how their calls are recorded.
    type: object
    additionalProperties: false
    properties:
      scrubFields: { $ref: "#/$defs/names", description: "Members that are removed, at any depth, before a call is matched or saved." }
      servers:
        description: "The servers that mcp steps may call, by name. Their values may read {{env.NAME}}."
        type: object
        propertyNames: { pattern: "^[A-Za-z0-9._-]+$" }
        additionalProperties:
          type: object
          additionalProperties: false
          oneOf: [{ required: [command] }, { required: [url] }]
          dependentRequired: { env: [command], headers: [url] }
          properties:
            command: { type: array, minItems: 1, items: &scalar { type: [string, number, boolean] }, description: A program that speaks stdio and its arguments. }
            env: { type: object, additionalProperties: *scalar, description: The program's environment. Every value is a secret. }
            url: { $ref: "#/$defs/name", description: A Streamable HTTP endpoint. }
            headers: { type: object, additionalProperties: *scalar, description: Headers of each request to it. }
$defs: {}

$schema: https://json-schema.org/draft/2020-12/schema
title: reprise flow
description: A sequence of API calls, and what their answers must hold.
type: object
additionalProperties: false
required: [name, steps]
patternProperties:
  ^x-: { description: Ignored. A place to define YAML anchors. }
properties:
  name: { $ref: "#/$defs/name", description: The flow's name in reports. }
  description: { $ref: "#/$defs/text", description: A note for readers. }
  env: { $ref: "#/$defs/text", description: The environment to read from environments/NAME.yaml. }
  tags: { $ref: "#/$defs/names", description: Labels for --tags and --exclude-tags. }
  vars: { type: object, description: Variables of this flow. Each may read those before it. }
  http:
    description: How this flow's requests are sent.
    type: object
    additionalProperties: false
    properties:
      followRedirects: { $ref: "#/$defs/followRedirects" }
      maxRedirects: { $ref: "#/$defs/maxRedirects" }
      cookies: { $ref: "#/$defs/cookies" }
      maxResponseBytes: { $ref: "#/$defs/maxResponseBytes" }
      auth: { $ref: "#/$defs/auth" }
  replay: { $ref: "#/$defs/replay" }
  steps: { type: array, minItems: 1, items: { $ref: "#/$defs/step" }, description: "The steps, run in order." }

$defs:
  template: { type: string, pattern: "\\{\\{.+\\}\\}|<<.+>>" }
  number: { anyOf: [{ type: number }, { $ref: "#/$defs/template" }] }
  count: { anyOf: [{ type: integer, minimum: 0 }, { $ref: "#/$defs/template" }] }
  milliseconds: { type: number, exclusiveMinimum: 0 }
  token: { type: string, pattern: "^[!#$%&'*+.^_`|~0-9A-Za-z-]+$" }
  fields: { type: object, additionalProperties: { $ref: "#/$defs/text" } }
  headers: { $ref: "#/$defs/fields", propertyNames: { $ref: "#/$defs/token" } }

  step:
    type: object
    additionalProperties: false
    required: [name]
    oneOf: [{ required: [request] }, { required: [ws] }, { required: [visit] }, { required: [mcp] }, { required: [use] }, { required: [call] }]
    dependentRequired: { with: [call] }
    dependentSchemas:
      use: { properties: { sse: false } }
      visit: { properties: { sse: false } }
      call: { properties: { emit: false, assert: false, capture: false, retry: false, repeat: false, sse: false } }
      forEach: { properties: { repeat: false } }
    properties:
      name: { $ref: "#/$defs/name", description: "The step's name, unique in the flow." }
      request: { $ref: "#/$defs/request" }
      ws: { $ref: "#/$defs/ws" }
      visit: { $ref: "#/$defs/visit" }
      mcp: { $ref: "#/$defs/mcp" }
      use: { $ref: "#/$defs/name", description: "A flow file with one request step, relative to this file, that this step starts from." }
      call: { $ref: "#/$defs/name", description: "A flow file to run, relative to this file. Its captures come back." }
      with: { type: object, description: Variables for the flow that is called. }
      sse:
        description: Read the answer as a stream of events.
        type: object
        additionalProperties: false
        properties:
          maxEvents: { type: integer, minimum: 1, default: 100, description: Stop after this many events. }
          maxDurationMs: &streamTime { $ref: "#/$defs/milliseconds", default: 10000, description: Stop after this long. }
      assert: { $ref: "#/$defs/assert" }
      capture:
        description: Variables to take from the answer, each a JSONPath or a map.
        type: object
        additionalProperties: { anyOf: [{ $ref: "#/$defs/name" }, { $ref: "#/$defs/capture" }] }
      emit:
        description: Records to take from the answer.
        anyOf: [{ $ref: "#/$defs/emit" }, { type: array, items: { $ref: "#/$defs/emit" } }]
      if: { $ref: "#/$defs/name", description: An expression. The step is skipped when it is false. }
      forEach: { type: [string, array], description: "An expression or a list. The step runs for each item, with item and index set." }
      repeat:
        description: Run the step, and again while a condition holds.
        type: object
        additionalProperties: false
        required: [while, max]
        properties:
          while: { $ref: "#/$defs/name", description: An expression over the last answer and the variables. }
          max: { type: integer, minimum: 1, maximum: 10000, description: The most times that the step runs. }
      retry:
        description: Try again after a failure or an error.
        type: object
        additionalProperties: false
        required: [count]
        properties:
          count: { type: integer, minimum: 1, maximum: 100, description: How many further attempts to make. }
          intervalMs: { type: integer, minimum: 0, maximum: 600000, default: 1000, description: The pause between attempts. }
      continueOnError: { type: boolean, default: false, description: Run the later steps even if this one does not pass. }
      always: { type: boolean, default: false, description: "Run even after a failure or Ctrl-C, to clean up." }
      fresh: { type: boolean, default: false, description: "Under --missing, send the request even if it is recorded." }

  request:
    description: An HTTP request.
    type: object
    additionalProperties: false
    required: [url]
    anyOf: [{ required: [method] }, { required: [graphql] }]
    dependentSchemas:
      body: { properties: { graphql: false, form: false, multipart: false, bodyFile: false } }
      graphql: { properties: { form: false, multipart: false, bodyFile: false } }
      form: { properties: { multipart: false, bodyFile: false } }
      multipart: { properties: { bodyFile: false } }
    properties:
      method: { $ref: "#/$defs/token", examples: [GET, POST, PUT, PATCH, DELETE], description: The method. With graphql it defaults to POST. }
      url: { $ref: "#/$defs/text", description: An absolute URL. }
      headers: { $ref: "#/$defs/headers", description: Request headers. }
      query: { $ref: "#/$defs/fields", description: Query parameters to set in the URL. }
      body: { description: "Text is sent as it is, and anything else as JSON." }
      graphql:
        description: A GraphQL operation, sent as JSON.
        type: object
        additionalProperties: false
        required: [query]
        properties:
          query: { $ref: "#/$defs/text", description: The query or mutation. }
          variables: { anyOf: [{ type: object }, { $ref: "#/$defs/template" }], description: Its variables. }
      form: { $ref: "#/$defs/fields", description: A form-encoded body. }
      multipart:
        description: A multipart body. Each part is text or a file.
        type: object
        additionalProperties:
          anyOf:
            - $ref: "#/$defs/text"
            - type: object
              additionalProperties: false
              required: [file]
              properties:
                file: { $ref: "#/$defs/name", description: The file to send. }
                filename: { $ref: "#/$defs/text", description: The name to send it under; by default its own. }
                contentType: { $ref: "#/$defs/text", description: The part's content type. }
      bodyFile: { $ref: "#/$defs/name", description: A file to send as the body. }
      auth: { $ref: "#/$defs/auth" }
      timeoutMs: { $ref: "#/$defs/milliseconds", default: 30000, description: The time allowed for the whole exchange. }

  mcp:
    description: Call an MCP server. The result is the step's body.
    type: object
    additionalProperties: false
    required: [server]
    oneOf: [{ required: [tool] }, { required: [method] }]
    dependentRequired: { arguments: [tool], params: [method] }
    properties:
      server: { $ref: "#/$defs/name", description: A name under mcp.servers in the config. }
      tool: { $ref: "#/$defs/name", description: The tool to call. }
      arguments: { type: [object, string], description: The tool's arguments. }
      method: { $ref: "#/$defs/name", description: "Any method, such as tools/list." }
      params: { type: [object, string], description: The method's params. }
      timeoutMs: { $ref: "#/$defs/milliseconds", default: 30000, description: "The time allowed, with the start of the server." }

  ws:
    description: Connect to a WebSocket, send and collect messages.
    type: object
    additionalProperties: false
    required: [url]
    properties:
      url: { type: string, not: { pattern: "^[Hh][Tt][Tt][Pp][Ss]?://" }, description: "A ws:// or wss:// URL." }
      headers: { $ref: "#/$defs/headers", description: Headers of the handshake. }
      send: { type: array, items: { type: [string, number, boolean, object] }, description: Messages to send. A map goes as JSON. }
      maxMessages: { type: integer, minimum: 1, default: 100, description: Stop after this many messages. }
      maxDurationMs: *streamTime

  capture:
    type: object
    additionalProperties: false
    oneOf:
      [{ required: [path] }, { required: [xpath] }, { required: [css] }, { required: [header] },
       { required: [cookie] }, { required: [status] }, { required: [regex] }, { required: [expr] }]
    dependentRequired: { attr: [css], group: [regex] }
    properties:
      <<: &selectors
        path: { $ref: "#/$defs/name", description: "A JSONPath, such as $.items[0].id." }
        xpath: { $ref: "#/$defs/name", description: An XPath over XML or HTML. }
        css: { $ref: "#/$defs/name", description: A CSS selector over HTML. }
        attr: { $ref: "#/$defs/name", description: "With css, the attribute to read instead of the text." }
      header: &header { $ref: "#/$defs/token", description: The name of a response header. }
      cookie: &cookie { $ref: "#/$defs/name", description: The name of a cookie. }
      status: &code { const: true, description: Take the status code. }
      regex: &match { $ref: "#/$defs/name", description: A pattern whose first match in the body is taken. }
      group: &group { type: integer, minimum: 0, description: "With regex, the group to take; by default 1 if there is one." }
      expr: &expr { $ref: "#/$defs/name", description: An expression over the answer and the variables. }
      secret: { type: boolean, default: false, description: Mask the value wherever it appears. }

  emit:
    type: object
    additionalProperties: false
    required: [type, fields]
    properties:
      type: { $ref: "#/$defs/name", description: The type of the records. }
      each:
        description: What selects the items, one for each record. Without it, the answer is the one item.
        anyOf:
          - $ref: "#/$defs/name"
          - type: object
            additionalProperties: false
            minProperties: 1
            properties: &picks { <<: *selectors, header: *header, cookie: *cookie, status: *code, regex: *match, group: *group, expr: *expr }
      fields:
        description: The fields of a record, each a JSONPath or a map, relative to its item.
        type: object
        minProperties: 1
        additionalProperties:
          anyOf:
            - $ref: "#/$defs/name"
            - type: object
              additionalProperties: false
              minProperties: 1
              properties:
                <<: *picks
                text: { const: true, description: Take the item's own text. }

  visit:
    description: Open a page in a browser. The answer is its settled document, and matched() gives its fetches.
    type: object
    additionalProperties: false
    required: [url]
    properties:
      url: { $ref: "#/$defs/text", description: An http or https URL. }
      waitFor: { $ref: "#/$defs/name", description: "A CSS selector to wait for, in place of a quiet network." }
      click:
        description: What to click, in order.
        anyOf: [{ $ref: "#/$defs/click" }, { type: array, items: { $ref: "#/$defs/click" } }]
      scroll: { type: integer, minimum: 1, maximum: 1000, description: "Scroll to the end while the page grows, this often at most." }
      timeoutMs: { $ref: "#/$defs/milliseconds", default: 30000, description: The time allowed for the whole visit. }
  click:
    anyOf:
      - $ref: "#/$defs/name"
      - type: object
        additionalProperties: false
        required: [css]
        properties:
          css: { $ref: "#/$defs/name", description: A CSS selector. }
          max: { type: integer, minimum: 1, maximum: 1000, default: 1, description: "Click while the element is there, this often at most." }

  itemChecks:
    type: array
    items:
      type: object
      additionalProperties: false
      dependentRequired: { attr: [css] }
      dependentSchemas:
        path: { properties: { xpath: false, css: false } }
        xpath: { properties: { css: false } }
      properties:
        index: { type: integer, description: "Which one, from 0. Without it, each matcher needs any one to pass." }
        <<:
          - *selectors
          - &matchers
            exists: { anyOf: [{ type: boolean }, { $ref: "#/$defs/template" }], description: Whether the value is there. }
            equals: { description: The exact value. Text never equals a number. }
            contains: &contains { $ref: "#/$defs/text", description: Text that occurs in the value. }
            regex: &regex { $ref: "#/$defs/text", description: A pattern that matches somewhere in the value. }
            gt: { $ref: "#/$defs/number", description: The value is a greater number. }
            gte: { $ref: "#/$defs/number", description: The value is this number or a greater one. }
            lt: { $ref: "#/$defs/number", description: The value is a smaller number. }
            lte: { $ref: "#/$defs/number", description: The value is this number or a smaller one. }
            length:
              description: The size of a text or a list.
              anyOf:
                - $ref: "#/$defs/count"
                - type: object
                  additionalProperties: false
                  minProperties: 1
                  properties: &bounds
                    min: { $ref: "#/$defs/count", description: At least this many. }
                    max: { $ref: "#/$defs/count", description: At most this many. }
            type:
              description: The JSON type of the value.
              anyOf: [{ enum: [string, number, integer, boolean, "null", null, array, object] }, { $ref: "#/$defs/template" }]
            oneOf: { anyOf: [{ type: array, minItems: 1 }, { $ref: "#/$defs/template" }], description: The value equals one of these. }

  status:
    anyOf:
      - { type: integer, minimum: 100, maximum: 999 }
      - { type: string, pattern: "^[1-5][xX][xX]$" }
      - $ref: "#/$defs/template"
  itemCount:
    type: object
    additionalProperties: false
    properties:
      equals: { $ref: "#/$defs/count", description: Exactly this many. }
      <<: *bounds

  assert:
    description: What the answer must hold.
    type: object
    additionalProperties: false
    properties:
      status:
        description: A status code, a class such as 2xx, or a list of those.
        anyOf: [{ $ref: "#/$defs/status" }, { type: array, minItems: 1, items: { $ref: "#/$defs/status" } }]
      headers:
        description: Checks on response headers.
        type: array
        items:
          type: object
          additionalProperties: false
          required: [name]
          properties:
            name: { $ref: "#/$defs/name", description: "The header's name, in any case." }
            <<: *matchers
      body:
        description: Checks on values in the body.
        type: array
        items:
          type: object
          additionalProperties: false
          oneOf: [{ required: [path] }, { required: [xpath] }, { required: [css] }]
          dependentRequired: { attr: [css] }
          properties: { <<: [*selectors, *matchers] }
      bodySchema: { type: [object, string], description: "A JSON Schema for the body, or its file, relative to this one." }
      shape: { type: [object, string], description: "The body has no field that this shape lacks, as in {object: {id: number, tags: {array: string}}}." }
      bodyText:
        description: Checks on the body as text.
        type: object
        additionalProperties: false
        properties:
          equals: { $ref: "#/$defs/text", description: The whole text. }
          contains: *contains
          regex: *regex
      duration:
        description: A limit on the time that the step takes.
        type: object
        additionalProperties: false
        required: [maxMs]
        properties:
          maxMs: { $ref: "#/$defs/number", description: The most milliseconds allowed. }
      eventCount: { $ref: "#/$defs/itemCount", description: The number of events. }
      events: { $ref: "#/$defs/itemChecks", description: Checks on the data of events. }
      messageCount: { $ref: "#/$defs/itemCount", description: The number of WebSocket messages. }
      messages: { $ref: "#/$defs/itemChecks", description: Checks on WebSocket messages. }
      snapshot:
        description: Compare the masked answer with its baseline in __snapshots__.
        anyOf:
          - const: true
          - type: object
            additionalProperties: false
            properties:
              ignore: { $ref: "#/$defs/names", description: JSONPaths of values in the body that may change. }
              include: { type: array, minItems: 1, items: { enum: [status, headers, body] }, default: [status, body], description: The parts to compare. }
              headers: { $ref: "#/$defs/names", default: [content-type], description: The headers to compare. }
              name: { $ref: "#/$defs/name", description: Added to the baseline's key. }
      expr:
        description: Conditions over status, headers, body, text, duration, events, messages and the variables.
        anyOf: [{ $ref: "#/$defs/name" }, { $ref: "#/$defs/names" }]

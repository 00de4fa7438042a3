# Definitions that are added to the $defs of both flow.yaml and config.yaml.
text:
  type: [string, number, boolean]
name:
  type: [string, number, boolean]
  minLength: 1
names:
  type: array
  items: { $ref: "#/$defs/name" }
followRedirects:
  description: Follow 301, 302, 303, 307 and 308. Credentials never cross to another origin.
  type: boolean
  default: false
maxRedirects:
  description: The most redirects that one request follows.
  type: integer
  minimum: 0
  maximum: 100
  default: 10
cookies:
  description: Keep cookies for the length of one flow.
  type: boolean
  default: false
maxResponseBytes:
  description: The largest body accepted, after decoding.
  type: integer
  minimum: 1
  default: 104857600
auth:
  description: How requests are authorized. A step's beats the flow's, which beats the config's; none turns it off.
  anyOf:
    - const: none
    - type: object
      additionalProperties: false
      minProperties: 1
      maxProperties: 1
      properties:
        basic:
          description: HTTP Basic authentication.
          type: object
          additionalProperties: false
          required: [username, password]
          properties:
            username: { $ref: "#/$defs/text", description: The user's name. }
            password: { $ref: "#/$defs/text", description: The password. It is masked. }
        bearer:
          description: A bearer token.
          type: object
          additionalProperties: false
          required: [token]
          properties:
            token: { $ref: "#/$defs/text", description: The token. It is masked. }
        oauth2:
          description: Fetch a token with OAuth 2 client credentials.
          type: object
          additionalProperties: false
          required: [grant, tokenUrl, clientId, clientSecret]
          properties:
            grant: { const: client_credentials, description: The grant type. }
            tokenUrl: { $ref: "#/$defs/text", description: Where the token is requested. }
            clientId: { $ref: "#/$defs/text", description: The client's id. }
            clientSecret: { $ref: "#/$defs/text", description: The client's secret. It is masked. }
            scope: { $ref: "#/$defs/text", description: "The scopes to ask for, with spaces between them." }
            audience: { $ref: "#/$defs/text", description: The API that the token is for. }
replay:
  description: How a request finds its line in a cassette.
  type: object
  additionalProperties: false
  properties:
    match:
      description: Rules added to matching by method and URL, as a list or with commas between them.
      anyOf:
        - type: array
          items: { enum: [exact, sequence, body, sorted-query] }
        - type: string
          pattern: "^ *(exact|sequence|body|sorted-query) *(, *(exact|sequence|body|sorted-query) *)*$"
    ignoreQuery: { $ref: "#/$defs/names", description: Query parameters that matching leaves out. }
    ignoreFields: { $ref: "#/$defs/names", description: "JSON members, at any depth, that matching leaves out." }
    streams: { type: boolean, default: false, description: Record and replay SSE and WebSocket steps. }

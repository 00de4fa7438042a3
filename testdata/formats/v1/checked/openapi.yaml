openapi: 3.1.0
info: {title: Pets, version: "1"}
servers: [{url: "http://127.0.0.1:18480"}]
paths:
  /pets/{id}:
    get: {responses: {"200": {description: A pet}}}
  /pets/mine:
    get: {responses: {"200": {description: Mine}}}
  /get:
    get: {responses: {"418": {description: Another server's path}}}
  /session:
    get:
      responses:
        "200":
          description: A session
          content:
            application/json:
              schema: {properties: {seen: {required: [sess-77c1d90b7e]}}}

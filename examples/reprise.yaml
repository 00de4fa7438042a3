run:
  env: local
replay:
  # The shop has state, so one URL has several answers. These rules tell them
  # apart by their order and by the request's body.
  match: [sequence, body]
destinations:
  dev: { url: "{{env.SHOP_URL}}", type: local }
drift:
  login:
    flow: shared/login-as.yaml
    headers: { Authorization: "Bearer {{token}}" }

name: login
steps:
  - name: token
    fresh: true
    request:
      method: POST
      url: "{{base}}/login"
      body: {username: "{{username}}", password: "{{env.PASSWORD}}"}
    capture: {token: $.access_token}

name: log in as
steps:
  - name: token
    request: {method: POST, url: "{{baseUrl}}/login", body: {username: "{{user}}"}}
    capture: {token: $.access_token}

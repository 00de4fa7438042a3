name: log out
steps:
  - name: out
    request: {method: POST, url: "{{baseUrl}}/logout"}

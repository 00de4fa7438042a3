# Flows call this with a username and a password, and get its capture back.
# It lies outside flows/ because it cannot run by itself.
name: login
steps:
  - name: get a token
    fresh: true # --missing sends it anew, since a recorded token is only a mask
    request:
      method: POST
      url: "{{shop}}/login"
      body: { username: "{{username}}", password: "{{password}}" }
    assert: { status: 200 }
    capture: { token: $.access_token }

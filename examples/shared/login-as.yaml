# Drift runs this for each recorded user, and sets user and baseUrl.
name: log in as a recorded user
vars:
  user: bob
steps:
  - name: log in
    call: login.yaml
    with:
      shop: "{{baseUrl}}"
      username: "{{user}}"
      password: '{{ user == "alice" ? env.SHOP_ADMIN_PASSWORD : env.SHOP_CUSTOMER_PASSWORD }}'

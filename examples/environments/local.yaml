# What is read through env. is masked, so the cassette holds no host or port.
shop: "{{env.SHOP_URL}}"
admin: alice
customer: bob

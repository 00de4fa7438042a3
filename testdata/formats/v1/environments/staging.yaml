base: "{{env.API}}"
zip: 02134

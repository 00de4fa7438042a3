$protected: readonly
base: "{{env.API}}"
zip: "10115"

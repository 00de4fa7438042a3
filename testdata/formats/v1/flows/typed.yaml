name: typed rows
steps:
  - name: send
    request: {method: POST, url: "{{base}}/echo", query: {zip: "{{zip}}"}, body: {id: "{{= id }}", city: "{{city}}"}}
    assert:
      expr: body.id == id && body.city == city

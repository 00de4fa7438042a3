package mask_test

import (
	"fmt"
	"net/http"

	"github.com/reprise/reprise/mask"
)

func Example() {
	m := mask.New(mask.Rules{})
	m.AddEnv("SHOP_KEY", "p+w$rd/9)xy")

	request := mask.Message{URL: "https://shop.test/login?k=p%2Bw%24rd%2F9%29xy"}
	response := mask.Message{
		Header: http.Header{"Set-Cookie": {"sid=abc12345xyz; Path=/"}},
		Body:   `{"access_token":"tok-4f9a1c","token_type":"bearer"}`,
	}
	m.Mask(&request, &response)

	fmt.Println(request.URL)
	fmt.Println(response.Header.Get("Set-Cookie"))
	fmt.Println(response.Body)
	fmt.Println(m.Text("tok-4f9a1c has expired"))
	// Output:
	// https://shop.test/login?k=***env.SHOP_KEY***
	// sid=***cookie.sid***; Path=/
	// {"access_token":"***access_token***","token_type":"bearer"}
	// ***access_token*** has expired
}

package mask_test

import (
	"fmt"

	"github.com/reprise/reprise/mask"
)

func Example() {
	m := mask.New(mask.Rules{Fields: []string{"iban"}})
	m.Add("shop_key", "p+w$rd/9)xy")

	fmt.Println(m.Text("https://shop.test/login?k=p%2Bw%24rd%2F9%29xy"))
	fmt.Println(m.Text(`{"access_token":"tok-4f9a1c","token_type":"bearer","iban":"XX00123456"}`))
	fmt.Println(m.Text("tok-4f9a1c has expired"))
	// Output:
	// https://shop.test/login?k=***shop_key***
	// {"access_token":"***access_token***","token_type":"bearer","iban":"***iban***"}
	// ***access_token*** has expired
}

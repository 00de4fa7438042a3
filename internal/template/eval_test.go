package template_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/template"
)

func compile(t *testing.T, src string) *template.Expr {
	t.Helper()
	e, err := template.Compile(src)
	if err != nil {
		t.Fatalf("Compile(%q): %v", src, err)
	}
	return e
}

// wantValues takes expressions and their values as compact JSON.
func wantValues(t *testing.T, cases map[string]string) {
	t.Helper()
	for src, want := range cases {
		s := newScope(t)
		got, err := compile(t, src).Eval(s)
		if err != nil {
			t.Errorf("%s: %v", src, err)
		} else if jsonv.Compact(got) != want {
			t.Errorf("%s gives %s, want %s", src, jsonv.Compact(got), want)
		}
		if jsonv.Compact(s.Object) != jsonv.Compact(newScope(t).Object) {
			t.Errorf("%s changed a variable", src)
		}
	}
}

func TestSelections(t *testing.T) {
	wantValues(t, map[string]string{
		`env.REGION ?? "eu"`:                                        `"eu"`,
		`[env["A-B"], env.EMPTY ?? "x", env]`:                       `["ab","","prod"]`,
		`nope ?? nope2.a.b ?? body.items[9].id ?? body.next.a ?? x`: `7`,
		`obj ?? 1`: `{"z":1,"a":[1.50,{"y":2.0,"b":null}]}`,
		`[body.gone == nil, body.next == null, body.next?.a.b, body.items?.[9], body.next?.[1:]]`: `[true,true,null,null,null]`,
		`[headers["Content-Type"], "Content-TYPE" in headers, "Z" in obj]`:                        `["text/plain",true,false]`,
		`[body.items[-1].id, "héllo"[1:3], [1, 2, 3][-2:], [1][5:]]`:                              `[2,"él",[2,3],[]]`,
		`[count + len, type + first + date, duration < max, len(first), max(max, count)]`:         `[5,"tfd",false,1,9]`,
		`let x = x + 1; let left = x * 2; none ?? left`:                                           `16`,
		`let env = obj; env.z`:      `1`,
		`yes ? a["b"] : 1`:          `{"c":"nested"}`,
		`if x > 9 { 1 } else { 2 }`: `2`,
		`{z: 1, a: 2, (s): 3, z: 4, 12345678901234567890123: 5}`: `{"z":4,"a":2,"007":3,"12345678901234567890123":5}`,
	})
}

func TestNumbers(t *testing.T) {
	wantValues(t, map[string]string{
		`[id, long, price, huge, -price, abs(-price)]`:                                                           `[9007199254740993123,123456789012345678901234567890,1.10,1e999999999,-1.10,1.10]`,
		`[id + 1, long + 1, string(long), price + 1]`:                                                            `[9007199254740993124,123456789012345678901234567891,"123456789012345678901234567890",2.1]`,
		`[long == 123456789012345678901234567890, long == 123456789012345678901234567891, huge > long]`:          `[true,false,true]`,
		`[seven == 7, [seven] == [7], {a: {b: seven}} == {a: {b: 7}}, 7 in [seven], s == 7, 1 < x <= 7]`:         `[true,true,true,true,false,true]`,
		`[0.1 + 0.2, 1 / 4, 1 / 3, 6 / 3, -7 % 3, 2 ** 70, 4 ** 0.5, 2 ** -1]`:                                   `[0.3,0.25,0.3333333333333333,2,-1,1180591620717411303424,2,0.5]`,
		`[1e21, 1e-7, 1_000, .5, 0x1F, 2500000 + 1]`:                                                             `[1000000000000000000000,0.0000001,1000,0.5,31,2500001]`,
		`[int(s), int(-1.9), float(" 1.50 "), floor(-1.5), ceil(1.2), round(2.5), round(-0.2), round(1.005, 2)]`: `[7,-1,1.50,-2,2,3,0,1.01]`,
		`[max(1, [price]), min(id, long), mean([1, 2]), median([9, 1, 2]), sum([price, 2.2]), bitand(x, 2)]`:     `[1.10,9007199254740993123,1.5,2,3.3,2]`,
		`[random(), randomInt(1, 6), randomInt(5, 5), newTimestamp + 1]`:                                         `[0.99,6,5,1935652087007]`,
	})
}

func TestCollections(t *testing.T) {
	wantValues(t, map[string]string{
		`[all(body.items, .id > 0), any(body.items, .id == 1), none(body.items, .n == "a"), one(body.items, .id == 3)]`: `[true,true,false,true]`,
		`filter(body.items, .n == "a") | map(.id)`: `[1.0,2]`,
		`[count(body.items, .id > 1) + 1, count([true, false]), sum(body.items, .id), findIndex(body.items, .id == 2)]`: `[3,1,6,2]`,
		`[find(body.items, .n == "a"), findLast(body.items, .id > 9), filter([], true)]`:                                `[{"id":1.0,"n":"a"},null,[]]`,
		`map(sortBy(body.items, .id, "desc"), [#index, .n])`:                                                            `[[0,"c"],[1,"a"],[2,"a"]]`,
		`groupBy(1..3, # % 2)`: `{"1":[1,3],"0":[2]}`,
		`[reduce(body.items, merge(#acc, #), {k: 0}), reduce([], 1, {k: 0}), reduce(1..3, #acc * #)]`:      `[{"k":0,"id":2,"n":"a"},{"k":0},6]`,
		`[keys(obj), values(a.b), fromPairs(toPairs(a.b)), get(obj, "q"), first([]), last(body.items).id]`: `[["z","a"],["nested"],{"c":"nested"},null,null,2]`,
		`[sort([10, 9.5, id]), uniq([7, seven, s, a.b, a.b]), flatten([[a.b], [[1]]])]`:                    `[[9.5,10,9007199254740993123],[7,"007",{"c":"nested"}],[{"c":"nested"},1]]`,
		`[reverse([a.b, price]), take([price, 2], 1), concat([], [1]), join([id, "a"], ",")]`:              `[[1.10,{"c":"nested"}],[1.10],[1],"9007199254740993123,a"]`,
		`[toJSON({b: price, a: 1}), fromJSON('{"b":1.10,"a":1}')]`:                                         `["{\"b\":1.10,\"a\":1}",{"b":1.10,"a":1}]`,
		`map([1, 1.5, s, yes, nil, [], obj, now()], type(#))`:                                              `["int","float","string","bool","nil","array","map","time.Time"]`,
	})
}

func TestStrings(t *testing.T) {
	wantValues(t, map[string]string{
		`[upper("é"), trim(" a "), split("a,b", ","), replace(s, "0", ""), indexOf(s, "7"), len("é")]`:             `["É","a",["a","b"],"7",2,1]`,
		`[s contains "07", s startsWith "7", s not endsWith "7", [1] contains 1, s matches "0(?=7)", s matches s]`: `[true,false,false,true,true,true]`,
		`[urlEncode("a b+/é"), urlEncode(x), urlDecode("a%20b+c")]`:                                                `["a%20b%2B%2F%C3%A9","7","a b c"]`,
		`[base64("??>a"), base64Url("??>a"), base64Decode("Pz8+YQ=="), base64Decode("Pz8-YQ")]`:                    `["Pz8+YQ==","Pz8-YQ","??>a","??>a"]`,
		`sha256("abc")`: `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`,
		// RFC 4231, test case 2.
		`hmacSha256("Jefe", "what do ya want for nothing?")`:                             `"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"`,
		`hmacSha256Base64("Jefe", "what do ya want for nothing?")`:                       `"W9zBRr9gdU5qBCQmCJV1x1oAPwidJzmDnexYuWTsOEM="`,
		`jwtClaims("Bearer e30." + base64Url('{"sub":"u","exp":1935652087}') + ".c2ln")`: `{"sub":"u","exp":1935652087}`,
	})
}

func TestDates(t *testing.T) {
	wantValues(t, map[string]string{
		`{at: [now() + duration("24h")]}`:                                                                               `{"at":["2031-05-05T09:08:07.006Z"]}`,
		`now() - duration("1d12h") * 2`:                                                                                 `"2031-05-01T09:08:07.006Z"`,
		`[duration("-1.5d1h"), date("2031-01-02") - date("2031-01-01T02:00:00+01:00")]`:                                 `["-37h0m0s","23h0m0s"]`,
		`[unix(now()), unixMilli(newDate), fromUnix(1.5), fromUnixMilli(newTimestamp) == now()]`:                        `[1935652087,1935652087006,"1970-01-01T00:00:01.500Z",true]`,
		`map(["date", "rfc3339", "http", "02/01/06"], formatDate(now(), #))`:                                            `["2031-05-04","2031-05-04T09:08:07Z","Sun, 04 May 2031 09:08:07 GMT","04/05/31"]`,
		`[now().AddDate(0, 1, 0).Month(), now().Format("15:04"), duration("90m").Hours(), now(timezone("UTC")).Hour()]`: `[6,"09:08",1.5,9]`,
		`date("4.5.2031", "2.1.2006") < now()`:                                                                          `true`,
	})
}

func TestUnresolved(t *testing.T) {
	for src, name := range map[string]string{
		"nope": "nope", "x-1": "x-1", "a.nope": "a.nope", "env.NOPE": "env.NOPE", "env.HOST.a": "env.HOST.a",
		"nope == nil": "nope", "nope?.a": "nope", `env.NOPE + ""`: "env.NOPE", "none ?? nope": "nope",
		`upper(nope) ?? ""`: "nope", "obj[nope] ?? 1": "nope", "yes && captures.nope == 1": "captures.nope",
	} {
		_, err := compile(t, src).Eval(newScope(t))
		if unresolved, ok := errors.AsType[*template.UnresolvedError](err); !ok || unresolved.Name != name {
			t.Errorf("%s: got %v, want %s to be unresolved", src, err, name)
		}
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	for src, want := range map[string]string{
		`secret + 1`:                        "secret + 1: + does not work on a string and a number; convert",
		`secret > 1`:                        "a string and a number",
		`int(secret)`:                       "not a number",
		`secret && yes`:                     "secret: want a boolean, got a string",
		`secret["a"]`:                       "a string has no members",
		`body.items[secret]`:                "a list has no named members",
		`body.items[9]`:                     "no such item",
		`body.next["a"]`:                    "body.next is null or missing",
		`s matches secret`:                  "not a valid regular expression",
		`date(secret)`:                      "not a date",
		`date(secret, "2006")`:              "date does not accept these arguments (a string, a string)",
		`timezone(secret)`:                  "timezone does not accept",
		`upper([secret])`:                   "upper does not accept these arguments (a list)",
		`duration(secret)`:                  "want a duration",
		`urlDecode(secret)`:                 "malformed",
		`base64Decode(secret)`:              "not base64",
		`fromJSON(secret)`:                  "not valid JSON",
		`jwtClaims(secret)`:                 "not a JWT",
		`sort([1], secret)`:                 `"asc" or "desc"`,
		`sort([1, secret])`:                 "does not work on",
		`map(secret, #)`:                    "want a list",
		`filter([secret], #)`:               "want a boolean",
		`secret.Unix()`:                     "a string has no method Unix",
		`now().Add(secret)`:                 "Add does not accept",
		`formatDate(now(), "YYYY")`:         "a layout is",
		`reduce([], #acc)`:                  "initial value",
		`split(repeat(secret, 999999), "")`: "too large",
		`x / 0`:                             "division by zero",
		`huge + 1`:                          "out of range",
		`9 ** 9 ** 9`:                       "out of range",
		`0..id`:                             "limited to",
		`reduce(1..300, [#acc], 1)`:         "nested deeper",
	} {
		_, err := compile(t, src).Eval(newScope(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v, want %q", src, err, want)
		}
	}
}

func TestEndlessWorkStops(t *testing.T) {
	for _, src := range []string{
		`let l = 1..10000; all(l, all(l, all(l, true)))`,
		`reduce(1..100, [#acc, #acc], 1)`,
	} {
		t.Run(src, func(t *testing.T) {
			t.Parallel()
			_, err := compile(t, src).Eval(newScope(t))
			if err == nil || !strings.Contains(err.Error(), "limit of 1 s") && !strings.Contains(err.Error(), "too large") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSharedNodesCount(t *testing.T) {
	_, err := template.Compile(strings.Repeat("1 < (", 60) + "1" + strings.Repeat(") < 2", 60))
	if err == nil || !strings.Contains(err.Error(), "parts") {
		t.Errorf("got %v", err)
	}
}

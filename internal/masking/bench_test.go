package masking_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/masking"
)

func token(i int) string { return fmt.Sprintf("tok-%x", sha256.Sum224(fmt.Append(nil, i))) }

func withSecrets(n int) *masking.Masker {
	m := masking.New(masking.Rules{})
	for i := range n {
		m.Add("token", token(i))
	}
	return m
}

func answer() masking.Message {
	const item = `{"id":2500001,"name":"Blue widget, large","price":19.5,"tags":["new","sale"],` +
		`"created_at":"2026-01-02T03:04:05Z","url":"https://shop.test/items/1?page=2"}`
	header := http.Header{"Content-Type": {"application/json"}}
	for name := range strings.FieldsSeq("Date Server Vary Etag Cache-Control X-Request-Id Via Age Connection") {
		header.Set(name, "an ordinary value")
	}
	return masking.Message{Header: header, Body: `{"items":[` + strings.Repeat(item+",", 6) + item + `]}`}
}

func BenchmarkAnswer(b *testing.B) {
	for _, n := range []int{20, 10_000} {
		b.Run(fmt.Sprint(n, "secrets"), func(b *testing.B) {
			m, msg := withSecrets(n), answer()
			b.SetBytes(int64(len(msg.Body)))
			b.ReportAllocs()
			for b.Loop() {
				m.Mask(&msg)
			}
		})
	}
}

func BenchmarkLogin(b *testing.B) {
	m := masking.New(masking.Rules{})
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		m.Fork().Text(`{"access_token":"` + token(i) + `"}`)
	}
	b.ReportMetric(float64(m.Late()), "late")
}

func BenchmarkLargeBody(b *testing.B) {
	escapes := `{"text":"line\none &amp; two","url":"/a%20b","echo":"` + token(1) + `"},`
	for name, item := range map[string]string{"plain": answer().Body + ",", "escaped": answer().Body + "," + escapes} {
		for _, size := range []int{5, 50} {
			b.Run(fmt.Sprint(name, size, "MB"), func(b *testing.B) {
				m, body := withSecrets(20), "["+strings.Repeat(item, size<<20/len(item))+"0]"
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					m.Mask(&masking.Message{Body: body})
				}
			})
		}
	}
}

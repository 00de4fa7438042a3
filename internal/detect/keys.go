package detect

import (
	"strings"
	"sync"
)

// shortestKey is the length of the shortest text that is recognised by its shape.
const shortestKey = 20

// A keyShape is a provider's key: a prefix, then at least so many key characters.
type keyShape struct {
	prefix, kind string
	least        int
}

// keyTable holds the shapes by first byte.
type keyTable struct {
	shapes [256][]keyShape
	second [256]uint64 // by first byte, a bit for each second byte that may start a key
}

var keyShapes = sync.OnceValue(func() *keyTable {
	var t keyTable
	starts := func(prefix string) { t.second[prefix[0]] |= 1 << (prefix[1] % 64) }
	add := func(kind string, least int, prefixes string) {
		for prefix := range strings.FieldsSeq(prefixes) {
			t.shapes[prefix[0]] = append(t.shapes[prefix[0]], keyShape{prefix, kind, least})
			starts(prefix)
		}
	}
	add("GitHub token", 20, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_")
	add("GitLab token", 20, "glpat- glrt- gldt- glptt-")
	add("Slack token", 15, "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-")
	add("Stripe key", 14, "sk_live_ sk_test_ rk_live_ rk_test_ whsec_")
	add("OpenAI or Anthropic key", 20, "sk-")
	add("AWS access key", 16, "AKIA ASIA")
	add("Google key", 24, "AIza ya29. GOCSPX-")
	add("npm token", 36, "npm_")
	add("PyPI token", 32, "pypi-AgE")
	add("Hugging Face token", 30, "hf_")
	add("SendGrid key", 22, "SG.")
	add("Shopify token", 32, "shpat_ shpss_ shpca_")
	add("DigitalOcean token", 32, "dop_v1_ doo_v1_")
	add("Docker token", 20, "dckr_pat_")
	add("Vault token", 24, "hvs. hvb.")
	add("age key", 32, "AGE-SECRET-KEY-1")
	starts(jwtStart)
	starts(pemStart)
	return &t
})

const (
	jwtStart = "eyJ" // `{"` in base64
	pemStart = "-----BEGIN "
)

// HasKey reports whether text holds a JWT, a private key or a provider's key.
func (r *Rules) HasKey(text string) bool {
	s := scan{Rules: r}
	s.keys(text, 0)
	s.patterns(text)
	return len(s.found) > 0
}

func (s *scan) keys(text string, at int) {
	if len(text) < shortestKey {
		return
	}
	second := &keyShapes().second
	notJWT := 0 // a run that is no JWT is read once
	for i := 0; i+shortestKey <= len(text); i++ {
		if second[text[i]]&(1<<(text[i+1]%64)) == 0 || i < notJWT && text[i] == jwtStart[0] {
			continue
		}
		end, kind := keyAt(text, i)
		if end < 0 {
			if strings.HasPrefix(text[i:], jwtStart) {
				notJWT = skip(text, i, isKeyByte)
			}
			continue
		}
		name := "api_key"
		switch text[i] {
		case jwtStart[0]:
			name = "jwt"
		case pemStart[0]:
			name = "private_key"
			s.imply(name, strings.TrimSpace(strings.Split(text[i:end], "-----")[2]), at+i)
		}
		s.report(Finding{Start: at + i, Name: name, Value: text[i:end], Kind: kind})
		i = end - 1
	}
}

// keyAt returns the end of the key that starts at text[i], or -1.
func keyAt(text string, i int) (end int, kind string) {
	switch rest := text[i:]; {
	case len(rest) < shortestKey:
		return -1, ""
	case strings.HasPrefix(rest, jwtStart):
		return jwtEnd(text, i), "JWT"
	case strings.HasPrefix(rest, pemStart):
		return pemEnd(text, i), "private key"
	case i > 0 && isAlnum(text[i-1]) && (i < 3 || text[i-3] != '%'):
		return -1, ""
	}
	for _, shape := range keyShapes().shapes[text[i]] {
		if !strings.HasPrefix(text[i:], shape.prefix) {
			continue
		}
		const sample = 64
		start := i + len(shape.prefix)
		end = skip(text[:min(len(text), start+sample)], start, isKeyByte)
		if end-start < shape.least || !shape.fits(text[start:end]) {
			continue
		}
		end = skip(text, end, isKeyByte)
		for strings.HasSuffix(shape.prefix, ".") && end+1 < len(text) && text[end] == '.' && isKeyByte(text[end+1]) {
			end = skip(text, end+1, isKeyByte)
		}
		return end, shape.kind
	}
	return -1, ""
}

// fits tells a key from words that start alike, such as npm_config_registry_url.
func (k keyShape) fits(body string) bool {
	const longestWord = 16
	switch k.prefix {
	case "AKIA", "ASIA":
		return len(body) == k.least && skip(body, 0, func(c byte) bool { return isUpper(c) || isDigit(c) }) == len(body)
	case "sk-", "npm_", "hf_", "SG.":
		for word := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '-' || r == '_' }) {
			if len(word) > longestWord || strings.ContainsAny(word, "0123456789") && word != strings.ToLower(word) {
				return true
			}
		}
		return false
	}
	return true
}

// jwtEnd accepts the three parts of a signed token, or the five of an encrypted one.
func jwtEnd(text string, start int) int {
	const shortestHeader = 10
	var ends [5]int
	ends[0] = skip(text, start, isKeyByte)
	parts := 1
	for ; parts < len(ends) && strings.HasPrefix(text[ends[parts-1]:], "."); parts++ {
		ends[parts] = skip(text, ends[parts-1]+1, isKeyByte)
	}
	switch {
	case parts < 3 || ends[0]-start < shortestHeader:
		return -1
	case parts == 5 && ends[4] > ends[3]+1:
		return ends[4]
	case ends[2]-start < shortestKey:
		return -1
	}
	return ends[2]
}

// pemEnd accepts a private key's block, also one that was cut off.
func pemEnd(text string, start int) int {
	const dashes, longestLabel, shortestBody = "-----", 64, 16
	label := start + len(pemStart)
	n := strings.Index(text[label:min(len(text), label+longestLabel)], dashes)
	if n < 0 || !strings.Contains(text[label:label+n], "PRIVATE KEY") {
		return -1
	}
	body := label + n + len(dashes)
	footer := dashes + "END " + text[label:body]
	if n := strings.Index(text[body:], dashes); n >= shortestBody && strings.HasPrefix(text[body+n:], footer) {
		return body + n + len(footer)
	}
	end := skip(text, body, func(c byte) bool { return isAlnum(c) || strings.IndexByte("+/=\r\n", c) >= 0 })
	if end-body < shortestBody {
		return -1
	}
	return end
}

func isKeyByte(c byte) bool { return isAlnum(c) || c == '-' || c == '_' }

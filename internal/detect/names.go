package detect

import (
	"slices"
	"strings"
	"sync"
)

// A role is what a name says about the value under it.
type role uint8

const (
	ordinary      role = iota
	qualifier          // an ending that leaves the meaning to the word before: password_confirmation
	credential         // the value is secret
	listed             // as credential, numbers too: the config names it
	signature          // secret in a header, a query or a form, but not in a document
	authorization      // a scheme, then a secret
	cookie
	setCookie
	kept
)

// An ending gives a role to names that end in it, ignoring case and separators.
type ending struct {
	text      string
	role      role
	wholeWord bool // "db_pass" but not "compass"
}

// endings is indexed by last letter, the longest first.
var endings = sync.OnceValue(func() *[256][]ending {
	var table [256][]ending
	add := func(r role, wholeWord bool, texts string) {
		for text := range strings.FieldsSeq(texts) {
			last := text[len(text)-1]
			table[last] = append(table[last], ending{text, r, wholeWord})
		}
	}
	add(credential, false, `password passwords passwd passphrase passcode secret secrets secretid
		token accesstokens refreshtokens apitokens authtokens credential credentials
		apikey apikeys accesskey accesskeyid secretkey secretkeybase privatekey privatekeyid privkey signingkey
		encryptionkey masterkey adminkey authkey licensekey subscriptionkey accountkey sessionkey sharedkey
		appkey applicationkey functionskey clientkeydata sessionid sessid mnemonic codeverifier clientassertion
		samlresponse recoverycode recoverycodes backupcode backupcodes otpcode mfacode authcode authorizationcode
		tokenlasteight`)
	add(credential, true, `pass pwd otp totp pin jwt auth authentication bearer csrf xsrf cvv cvc`)
	add(ordinary, false, `pagetoken pagingtoken paginationtoken nexttoken prevtoken previoustoken forwardtoken
		backwardtoken continuationtoken continuetoken cursortoken synctoken skiptoken deltatoken resumetoken
		idempotencytoken clientrequesttoken boardingpass allowcredentials`)
	add(signature, false, `signature hmac hmacsha signatureed`)
	add(signature, true, `sig`)
	add(authorization, false, `authorization`)
	add(cookie, true, `cookie`)
	add(setCookie, false, `setcookie`)
	add(qualifier, true, `value header confirmation confirm again repeat hash digest string plain plaintext raw hex pem base b`)
	for _, list := range table {
		slices.SortFunc(list, func(a, b ending) int { return len(b.text) - len(a.text) })
	}
	return &table
})

// builtinRole judges a name by its last words, without digits at the end.
func builtinRole(name string) role {
	if strings.HasSuffix(name, "*") { // a masked name, such as a token used as a key
		return ordinary
	}
	table := endings()
	for range 3 {
		for name != "" && !isLetter(name[len(name)-1]) && name[len(name)-1] < 0x80 {
			name = name[:len(name)-1]
		}
		if name == "" {
			break
		}
		r, rest := matchEnding(table[name[len(name)-1]|0x20], name)
		if r != qualifier {
			return r
		}
		name = rest
	}
	return ordinary
}

func matchEnding(candidates []ending, name string) (r role, rest string) {
	for _, e := range candidates {
		i, j := len(name), len(e.text)
		if j > i {
			continue
		}
		for i > 0 && j > 0 {
			if c := name[i-1]; c|0x20 == e.text[j-1] {
				j--
			} else if c != '_' && c != '-' && c != '.' && c != ' ' {
				break
			}
			i--
		}
		if j == 0 && (!e.wholeWord || startsWord(name, i)) {
			return e.role, name[:i]
		}
	}
	return ordinary, ""
}

func startsWord(name string, i int) bool {
	if i == 0 || !isLetter(name[i-1]) {
		return true
	}
	return isUpper(name[i]) && (!isUpper(name[i-1]) || i+1 < len(name) && !isUpper(name[i+1]))
}

// role applies the config to a field's name. A header echoed as a field counts as that header.
func (r *Rules) role(name string) role {
	if containsFold(r.Keep, name) {
		return kept
	}
	builtin := builtinRole(name)
	if builtin < authorization && (containsFold(r.Fields, name) || containsFold(r.Headers, name)) {
		return listed
	}
	return builtin
}

// wireRole is the role of a header, or of a name in a query or a form.
func (r *Rules) wireRole(name string) role {
	if role := r.role(name); role != signature {
		return role
	}
	return credential
}

// documentRole is the role of a name in JSON or markup, where a plain
// "signature" is as likely a function's or a letter's.
func (r *Rules) documentRole(name string) role {
	switch role := r.role(name); {
	case role != signature:
		return role
	case strings.Contains(name, "-"):
		return credential
	}
	return ordinary
}

func (r role) isSecret() bool { return r != ordinary && r != kept }

// CredentialHeader reports whether the header of that name carries a credential.
func (r *Rules) CredentialHeader(name string) bool { return r.wireRole(name).isSecret() }

// IsMaskName reports whether detection could have given a mask this name.
func (r *Rules) IsMaskName(name string) bool {
	base, _, _ := strings.Cut(name, ".")
	return base == "cookie" || base == nameUser || base == namePattern ||
		r.wireRole(name).isSecret() || r.wireRole(base).isSecret()
}

// isCommon reports whether hunting value would mostly hit ordinary text.
func isCommon(name, value string) bool {
	const longest = len("not applicable")
	if len(value) <= longest {
		switch strings.ToLower(strings.Trim(value, "[]<>")) {
		case "password", "passphrase", "undefined", "required", "optional", "disabled", "redacted", "filtered",
			"username", "anonymous", "internal", "external", "standard", "not applicable", "same-origin", "x-oauth-basic":
			return true
		}
	}
	return strings.EqualFold(name, value) || strings.Trim(value, "*•") == ""
}

// isSetting reports whether a cookie reads like a preference: theme=darkmode, tz=Europe/Paris.
func isSetting(name, value string) bool {
	const longest = 20
	lower := strings.ToLower(name)
	if len(value) > longest || builtinRole(name).isSecret() || strings.Contains(lower, "sess") ||
		strings.HasSuffix(lower, "id") || strings.Contains(lower, "auth") || strings.Contains(lower, "key") {
		return false
	}
	for i := range len(value) {
		c := value[i]
		if !isLetter(c) && !strings.ContainsRune("-_/,. ", rune(c)) || isUpper(c) && i > 0 && isLower(value[i-1]) {
			return false
		}
	}
	return true
}

func containsFold(names []string, name string) bool {
	for _, n := range names {
		if strings.EqualFold(n, name) {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// skip returns the first offset at or after i whose byte is not ok.
func skip(text string, i int, ok func(byte) bool) int {
	for i < len(text) && ok(text[i]) {
		i++
	}
	return i
}

// until returns the first offset at or after i whose byte is in stops, or len(text).
func until(text string, i int, stops string) int {
	if n := strings.IndexAny(text[i:], stops); n >= 0 {
		return i + n
	}
	return len(text)
}

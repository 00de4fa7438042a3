package curl

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// An option is one of curl's, under its long name.
type option struct {
	name     string
	hasValue bool
	warning  string // why it is left out, if it is
}

// knownOptions holds each option under all its spellings. Any other is refused.
var knownOptions = sync.OnceValue(func() map[string]option {
	options := map[string]option{}
	// An entry is "long,s=" for --long or -s with a value.
	add := func(warning, entries string) {
		for entry := range strings.FieldsSeq(entries) {
			entry, hasValue := strings.CutSuffix(entry, "=")
			long, short, _ := strings.Cut(entry, ",")
			options["--"+long] = option{"--" + long, hasValue, warning}
			options["-"+short] = options["--"+long]
		}
	}
	// These make the request.
	add("", `url= url-query= request,X= head,I get,G globoff,g next,: header,H= user-agent,A= referer,e= cookie,b= range,r=
		user,u= oauth2-bearer= data,d= data-ascii= data-raw= data-binary= data-urlencode= json= form,F= form-string=
		upload-file,T= location,L max-redirs= max-time,m=`)
	// These change only what curl shows and saves, or ask for what reprise does anyway.
	add("", `silent,s show-error,S verbose,v include,i show-headers output,o= output-dir= remote-name,O remote-header-name,J
		remote-time,R create-dirs write-out,w= dump-header,D= progress-bar,# no-progress-meter no-buffer,N fail,f fail-with-body
		fail-early trace= trace-ascii= trace-time stderr= disable,q compressed basic no-keepalive tcp-nodelay`)
	add("the config has http.tls for that", `insecure,k cacert= capath= cert,E= cert-type= key= key-type= pass=`)
	add("the config has http.proxy for that", `proxy,x= proxy-user,U= proxy-header= proxy-insecure proxytunnel,p noproxy= socks5= socks5-hostname=`)
	add("a step has retry for that", `retry= retry-delay= retry-max-time= retry-all-errors retry-connrefused`)
	add("a flow has http.cookies for that", `cookie-jar,c= junk-session-cookies,j`)
	add("reprise makes its connections in its own way", `http1.0,0 http1.1 http2 http2-prior-knowledge http3 ipv4,4 ipv6,6 tlsv1,1 tlsv1.0
		tlsv1.1 tlsv1.2 tlsv1.3 tls-max= ciphers= ssl-no-revoke connect-timeout= keepalive-time= limit-rate= max-filesize= parallel,Z`)
	add("reprise resolves . and .. in a path", `path-as-is`)
	add("reprise has its own rules for redirects", `location-trusted post301 post302 post303`)
	delete(options, "-")
	return options
})

// A setting is an option with its value. A bare URL is one of --url.
type setting struct {
	option
	value string
}

func readOptions(args []string) (settings []setting, err error) {
	for i, onlyURLs := 0, false; i < len(args); i++ {
		arg := args[i]
		switch {
		case onlyURLs || !strings.HasPrefix(arg, "-") || arg == "-":
			if strings.TrimSpace(arg) != "" { // a blank is what is left of a backslash when lines are joined
				settings = append(settings, setting{option{name: "--url"}, arg})
			}
			continue
		case arg == "--":
			onlyURLs = true
			continue
		}
		for rest := arg[1:]; rest != ""; {
			var typed string
			hasValue := false
			if strings.HasPrefix(arg, "--") {
				typed, rest, hasValue = strings.Cut(arg, "=")
			} else {
				typed, rest = "-"+rest[:1], rest[1:]
				hasValue = rest != ""
			}
			known, isKnown := knownOptions()[typed]
			s := setting{option: known}
			switch {
			case !isKnown:
				return nil, refuse(typed)
			case !known.hasValue && hasValue && len(typed) > 2:
				return nil, fmt.Errorf("%s takes no value", typed)
			case !known.hasValue:
			case hasValue:
				s.value, rest = rest, ""
			case i+1 == len(args):
				return nil, fmt.Errorf("%s needs a value", typed)
			default:
				i++
				s.value = args[i]
			}
			settings = append(settings, s)
		}
	}
	return settings, nil
}

func refuse(typed string) error {
	if !regexp.MustCompile(`^-(?:\w|-[a-z][a-z0-9.]{0,11}(?:-[a-z0-9]{1,12}){0,3})$`).MatchString(typed) {
		return errors.New("a word that starts with - is no option of curl")
	}
	return fmt.Errorf("a flow cannot do what %s does; take it out, if the request works without it", typed)
}

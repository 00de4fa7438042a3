// Package har reads and writes HTTP Archive 1.2, which browsers save.
package har

// The members that start with an underscore are extensions.
type entry struct {
	Started  string   `json:"startedDateTime"`
	Time     float64  `json:"time"`
	Request  request  `json:"request"`
	Response response `json:"response"`
	Cache    struct{} `json:"cache"`
	Timings  timings  `json:"timings"`
	Comment  string   `json:"comment,omitempty"`
	Messages []frame  `json:"_webSocketMessages,omitempty"`
}

type request struct {
	Method   string    `json:"method"`
	URL      string    `json:"url"`
	Masked   string    `json:"_maskedURL,omitempty"` // the URL, where a mask hides its origin
	Query    []pair    `json:"queryString"`
	PostData *postData `json:"postData,omitempty"`
	message
}

type response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	Content    body   `json:"content"`
	Redirect   string `json:"redirectURL"`
	message
}

type message struct {
	Version     string  `json:"httpVersion"`
	Cookies     []pair  `json:"cookies"`
	Headers     []pair  `json:"headers"`
	HeadersSize float64 `json:"headersSize"`
	BodySize    float64 `json:"bodySize"`
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type postData struct {
	MimeType string  `json:"mimeType"`
	Text     string  `json:"text,omitempty"`
	Params   []param `json:"params,omitempty"`
}

type param struct {
	Name        string `json:"name"`
	Value       string `json:"value,omitempty"`
	FileName    string `json:"fileName,omitempty"`
	ContentType string `json:"contentType,omitempty"`
}

type body struct {
	Size     float64 `json:"size"`
	MimeType string  `json:"mimeType"`
	Text     *string `json:"text,omitempty"` // nil if it was not saved
	Encoding string  `json:"encoding,omitempty"`
	Comment  string  `json:"comment,omitempty"`
}

type timings struct {
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}

type frame struct {
	Type   string  `json:"type"`
	Time   float64 `json:"time"`
	Opcode int     `json:"opcode"`
	Data   string  `json:"data"`
}

type creator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

const ownName = "reprise"

package settings

import (
	"slices"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

// Auth decodes an auth value: none, or a map with one of basic, bearer and oauth2.
func Auth(n *yamlfile.Node) *model.Auth {
	const hint = `for example, bearer: {token: "{{env.TOKEN}}"}`
	if n.Kind() != yamlfile.Object {
		if n.Kind() == yamlfile.String && n.Value() == model.AuthNone {
			return &model.Auth{Kind: model.AuthNone, At: n.At()}
		}
		n.Report("auth must be none, or a map with one of basic, bearer and oauth2", hint)
		return nil
	}
	m := n.Map(model.AuthBasic, model.AuthBearer, model.AuthOAuth2)
	chosen := m.OneOf(model.AuthBasic, model.AuthBearer, model.AuthOAuth2)
	if chosen == nil {
		return nil
	}
	auth := &model.Auth{Kind: chosen.Key(), At: chosen.KeyAt()}
	switch auth.Kind {
	case model.AuthBasic:
		auth.Fields = fields(chosen.Map("username", "password"), []string{"username", "password"})
	case model.AuthBearer:
		auth.Fields = fields(chosen.Map("token"), []string{"token"})
	case model.AuthOAuth2:
		oauth := chosen.Map("grant", "tokenUrl", "clientId", "clientSecret", "scope", "audience")
		oauth.Require("grant").Choice("client_credentials")
		auth.Fields = fields(oauth, []string{"tokenUrl", "clientId", "clientSecret"}, "scope", "audience")
	}
	return auth
}

func fields(m yamlfile.Map, required []string, others ...string) []model.Field {
	var list []model.Field
	for i, name := range slices.Concat(required, others) {
		n := m.Get(name)
		if i < len(required) {
			n = m.Require(name)
		}
		if n != nil {
			list = append(list, model.Field{Name: name, Value: Text(n)})
		}
	}
	return list
}

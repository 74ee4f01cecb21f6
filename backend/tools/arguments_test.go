package tools

import (
	"reflect"
	"testing"

	"gotest.tools/v3/assert"
)

type sampleInput struct {
	Name  string   `json:"name"`
	Tail  int      `json:"tail" default:"200" range:"1-2000"`
	Wait  *int     `json:"wait" range:"0-9"`
	Full  bool     `json:"full"`
	State string   `json:"state" enum:"up,down"`
	Env   []string `json:"env"`
}

func decodeSample(raw string) (in sampleInput, err error) {
	given, err := parseArguments([]byte(raw))
	if err != nil {
		return in, err
	}
	return in, given.decode(parametersOf(reflect.TypeFor[sampleInput]()), reflect.ValueOf(&in).Elem())
}

func TestArgumentsAsModelsSendThem(t *testing.T) {
	for raw, want := range map[string]sampleInput{
		``:                                      {Tail: 200},
		`{"tail":null,"wait":"","full":null}`:   {Tail: 200},
		`{"tail":"50","full":"true","wait":0}`:  {Tail: 50, Full: true, Wait: new(0)},
		`{"tail":5.0,"name":1234,"state":"UP"}`: {Tail: 5, Name: "1234", State: "up"},
		`{"env":{"B":2,"A":"x"}}`:               {Tail: 200, Env: []string{"A=x", "B=2"}},
		`{"env":"[\"A=x\"]"}`:                   {Tail: 200, Env: []string{"A=x"}},
		`{"env":"A=x"}`:                         {Tail: 200, Env: []string{"A=x"}},
	} {
		got, err := decodeSample(raw)
		assert.NilError(t, err, raw)
		assert.DeepEqual(t, got, want)
	}
}

func TestWrongArguments(t *testing.T) {
	for raw, want := range map[string]string{
		`[]`:              "the arguments must be a JSON object",
		`{"tial":5}`:      `unknown argument "tial"; did you mean tail?`,
		`{"tail":2001}`:   "tail must be a whole number from 1 to 2000",
		`{"tail":"NaN"}`:  "tail must be a whole number from 1 to 2000",
		`{"tail":1.5}`:    "tail must be a whole number from 1 to 2000",
		`{"full":"sure"}`: "full must be true or false",
		`{"name":["a"]}`:  "name must be one string",
		`{"state":"on"}`:  "state must be one of up, down",
		`{"env":[["a"]]}`: "env must be an array of strings",
	} {
		_, err := decodeSample(raw)
		assert.Error(t, err, want)
	}
}

package demo

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/pageact/pageact/model"
	"github.com/pageact/pageact/model/anthropic"
	"github.com/pageact/pageact/model/openai"
)

// StandInName is what the panel and the log call a stand-in.
const StandInName = "Rule-based stand-in, not a model"

// Model returns the model that the environment names, or else standIn, and a
// name to show for it.
func Model(standIn model.Model) (m model.Model, name string, err error) {
	open := openai.Config{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: os.Getenv("OPENAI_MODEL")}
	claude := anthropic.Config{BaseURL: os.Getenv("ANTHROPIC_BASE_URL"), APIKey: os.Getenv("ANTHROPIC_API_KEY"), Model: os.Getenv("ANTHROPIC_MODEL")}
	variable := "OPENAI_MODEL"
	switch {
	case open.BaseURL != "":
		m = openai.Chat(open)
	case open.APIKey != "":
		m = openai.Responses(open)
	case claude.APIKey != "":
		m, variable = anthropic.Messages(claude), "ANTHROPIC_MODEL"
	default:
		slog.Info(StandInName + ". For a real one, set OPENAI_MODEL with OPENAI_API_KEY or OPENAI_BASE_URL, or ANTHROPIC_MODEL with ANTHROPIC_API_KEY.")
		return standIn, StandInName, nil
	}
	if name = os.Getenv(variable); name == "" {
		return nil, "", fmt.Errorf("set %s to the name of the model to use", variable)
	}
	slog.Info("Using a language model", "model", name)
	return m, name, nil
}

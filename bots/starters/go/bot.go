// A bot for Truco, Tute and Brisca. Start by changing decide. turn.go says what a turn holds.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"sort"
	"strings"
)

// decide returns one of turn.LegalActions. Print debugging with log, which uses standard error.
func decide(turn Turn) string {
	if turn.Truco != nil {
		return playTruco(turn)
	}
	return playTute(turn)
}

// A card is its rank and then its suit, as in "12b".
func rankOf(card string) string { return card[:len(card)-1] }
func suitOf(card string) string { return card[len(card)-1:] }

func placeOf(words []string, word string) int {
	for place, each := range words {
		if each == word {
			return place
		}
	}
	return -1
}

func has(words []string, word string) bool { return placeOf(words, word) >= 0 }

func weakestFirst(cards []string, strength func(string) int) []string {
	sorted := append([]string{}, cards...)
	sort.SliceStable(sorted, func(a, b int) bool { return strength(sorted[a]) < strength(sorted[b]) })
	return sorted
}

// From the weakest. A card that is not named has the strength of its rank.
var trucoOrder = strings.Fields("4 5 6 7 10 11 12 1 2 3 7o 7e 1b 1e")

func trucoStrength(card string) int {
	if has(trucoOrder, card) {
		return placeOf(trucoOrder, card)
	}
	return placeOf(trucoOrder, rankOf(card))
}

func playTruco(turn Turn) string {
	cards := weakestFirst(turn.Cards, trucoStrength)
	goodCount := turn.Truco.EnvidoCount >= 27
	goodCards := len(cards) > 0 && trucoStrength(cards[len(cards)-1]) >= trucoStrength("3o")

	if call := turn.Truco.Call; call != "" {
		worthIt := goodCards
		if strings.Contains(call, "envido") {
			worthIt = goodCount
		}
		if worthIt {
			return "quiero"
		}
		return "no-quiero"
	}
	if goodCount && has(turn.LegalActions, "envido") {
		return "envido"
	}
	if goodCards && has(turn.LegalActions, "truco") {
		return "truco"
	}

	toBeat := -1
	for _, card := range turn.Hand.Trick {
		if trucoStrength(card) > toBeat {
			toBeat = trucoStrength(card)
		}
	}
	for _, card := range cards {
		if trucoStrength(card) > toBeat {
			return card
		}
	}
	return cards[0]
}

var tuteOrder = strings.Fields("2 4 5 6 7 10 11 12 3 1")

func tuteStrength(card string) int { return placeOf(tuteOrder, rankOf(card)) }

func beats(card, other, trump string) bool {
	if suitOf(card) == suitOf(other) {
		return tuteStrength(card) > tuteStrength(other)
	}
	return suitOf(card) == trump
}

// Brisca's tricks are won in the same way, so this plays both.
func playTute(turn Turn) string {
	// An action that is no card is a cante, the cambio or tute, and worth taking.
	if has(turn.LegalActions, "tute") {
		return "tute"
	}
	for _, action := range turn.LegalActions {
		if !has(turn.Cards, action) {
			return action
		}
	}

	trump, trick := "", turn.Hand.Trick
	if turn.Tute != nil {
		trump = turn.Tute.Trump
	} else {
		trump = turn.Brisca.Trump
	}
	playable := weakestFirst(turn.LegalActions, func(card string) int {
		if suitOf(card) == trump {
			return tuteStrength(card) + 10
		}
		return tuteStrength(card)
	})
	if len(trick) == 0 {
		return playable[0]
	}
	winning, rich := trick[0], false
	for _, card := range trick {
		if beats(card, winning, trump) {
			winning = card
		}
		rich = rich || tuteStrength(card) >= tuteStrength("3o")
	}
	// Take the trick with the best card of its suit, but spend a trump only on an ace or a three.
	choice := ""
	for _, card := range playable {
		isWorthIt := suitOf(card) != trump || (rich && choice == "")
		if beats(card, winning, trump) && isWorthIt {
			choice = card
		}
	}
	if choice == "" {
		return playable[0]
	}
	return choice
}

func main() {
	// Load anything slow here: the clock starts when the first turn is read.
	input := json.NewDecoder(os.Stdin)
	for {
		var turn Turn
		if err := input.Decode(&turn); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(decide(turn))
	}
}

// A bot for Truco, Tute and Brisca. Start by changing `decide`. README.md says what a turn holds.

#include <algorithm>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "json.hpp"

using std::string;
using Words = std::vector<string>;

string play_truco(const Json& turn);
string play_tute(const Json& turn);

// Returns one of the turn's legal_actions. Print debugging on std::cerr.
string decide(const Json& turn) {
    return turn["truco"].is_null() ? play_tute(turn) : play_truco(turn);
}

// A card is its rank and then its suit, as in "12b".
string rank_of(const string& card) { return card.substr(0, card.size() - 1); }
string suit_of(const string& card) { return card.substr(card.size() - 1); }

int place_of(const Words& words, const string& word) {
    auto found = std::find(words.begin(), words.end(), word);
    return found == words.end() ? -1 : static_cast<int>(found - words.begin());
}

bool has(const Words& words, const string& word) { return place_of(words, word) >= 0; }

Words weakest_first(Words cards, std::function<int(const string&)> strength) {
    std::stable_sort(cards.begin(), cards.end(),
                     [&](const string& a, const string& b) { return strength(a) < strength(b); });
    return cards;
}

// From the weakest. A card that is not named has the strength of its rank.
const Words TRUCO_ORDER = {"4", "5", "6", "7",  "10", "11", "12",
                           "1", "2", "3", "7o", "7e", "1b", "1e"};

int truco_strength(const string& card) {
    return place_of(TRUCO_ORDER, has(TRUCO_ORDER, card) ? card : rank_of(card));
}

string play_truco(const Json& turn) {
    const Json& truco = turn["truco"];
    Words cards = weakest_first(turn["cards"].texts(), truco_strength);
    Words legal = turn["legal_actions"].texts();
    bool good_count = truco["envido_count"].number() >= 27;
    bool good_cards = !cards.empty() && truco_strength(cards.back()) >= truco_strength("3o");

    if (!truco["call"].is_null()) {
        bool is_envido = truco["call"].text().find("envido") != string::npos;
        return (is_envido ? good_count : good_cards) ? "quiero" : "no-quiero";
    }
    if (good_count && has(legal, "envido")) return "envido";
    if (good_cards && has(legal, "truco")) return "truco";

    int to_beat = -1;
    for (const string& card : turn["hand"]["trick"].texts()) {
        to_beat = std::max(to_beat, truco_strength(card));
    }
    for (const string& card : cards) {
        if (truco_strength(card) > to_beat) return card;
    }
    return cards.front();
}

const Words TUTE_ORDER = {"2", "4", "5", "6", "7", "10", "11", "12", "3", "1"};

int tute_strength(const string& card) { return place_of(TUTE_ORDER, rank_of(card)); }

bool beats(const string& card, const string& other, const string& trump) {
    if (suit_of(card) == suit_of(other)) return tute_strength(card) > tute_strength(other);
    return suit_of(card) == trump;
}

// Brisca's tricks are won in the same way, so this plays both.
string play_tute(const Json& turn) {
    Words cards = turn["cards"].texts();
    Words legal = turn["legal_actions"].texts();
    Words trick = turn["hand"]["trick"].texts();
    string trump = turn[turn["tute"].is_null() ? "brisca" : "tute"]["trump"].text();

    // An action that is no card is a cante, the cambio or tute, and worth taking.
    if (has(legal, "tute")) return "tute";
    for (const string& action : legal) {
        if (!has(cards, action)) return action;
    }

    auto worth = [&](const string& card) {
        return tute_strength(card) + (suit_of(card) == trump ? 10 : 0);
    };
    legal = weakest_first(legal, worth);
    if (trick.empty()) return legal.front();
    string winning = trick.front();
    bool rich = false;
    for (const string& card : trick) {
        if (beats(card, winning, trump)) winning = card;
        if (tute_strength(card) >= tute_strength("3o")) rich = true;
    }
    // Take the trick with the best card of its suit, but spend a trump only on an ace or a three.
    string choice;
    for (const string& card : legal) {
        bool is_worth_it = suit_of(card) != trump || (rich && choice.empty());
        if (beats(card, winning, trump) && is_worth_it) choice = card;
    }
    return choice.empty() ? legal.front() : choice;
}

int main() {
    // Load anything slow here: the clock starts when the first turn is read.
    for (string line; std::getline(std::cin, line);) {
        std::cout << decide(Json::parse(line)) << std::endl;  // std::endl also flushes
    }
}

package main

// Turn is all that your seat may know. Seats count from 0 in playing order. With four players,
// seats 0 and 2 are side 0; otherwise each seat is its own side. A nil pointer is a field unset.
type Turn struct {
	TurnID       string   `json:"turn_id"`
	MatchID      string   `json:"match_id"` // One process plays many matches at once.
	Variant      string   `json:"variant"`
	Seat         int      `json:"seat"`
	Cards        []string `json:"cards"`
	LegalActions []string `json:"legal_actions"`
	TimeLeftMs   int      `json:"time_left_ms"`
	Rules        int      `json:"rules"`
	Players      []string `json:"players"`
	Score        []int    `json:"score"` // By side.
	Luck         int64    `json:"luck"`  // Seed random choices with this, and your play can be repeated.
	Hand         Hand     `json:"hand"`
	Truco        *Truco   `json:"truco"`
	Tute         *Tute    `json:"tute"`
	Brisca       *Brisca  `json:"brisca"`
}

// Hand is what everybody has seen of this hand.
type Hand struct {
	Number       int      `json:"number"`
	First        int      `json:"first"` // The seat that led the first trick.
	Actions      []string `json:"actions"`
	Actors       []int    `json:"actors"` // The seat that took each action.
	Leader       int      `json:"leader"`
	Trick        []string `json:"trick"`         // The trick in progress, from its leader on.
	TrickWinners []int    `json:"trick_winners"` // Seats, or -1 for a parda.
	CardsLeft    []int    `json:"cards_left"`
	OpenCards    []string `json:"open_cards"` // Unplayed cards that a rule has shown.
	OpenHolders  []int    `json:"open_holders"`
}

type Truco struct {
	Stake          int      `json:"stake"`
	Raiser         *int     `json:"raiser"` // The only side that may raise.
	Call           string   `json:"call"`   // The call that waits for an answer, or "".
	Caller         *int     `json:"caller"`
	AcceptWorth    int      `json:"accept_worth"`
	RefuseWorth    int      `json:"refuse_worth"`
	TrucoWaiting   bool     `json:"truco_waiting"`
	EnvidoCount    int      `json:"envido_count"` // Your own.
	EnvidoChain    []string `json:"envido_chain"`
	EnvidoWinner   *int     `json:"envido_winner"`
	EnvidoPoints   int      `json:"envido_points"`
	FlorSeats      []int    `json:"flor_seats"`
	FlorWinner     *int     `json:"flor_winner"`
	FlorPoints     int      `json:"flor_points"`
	Declarers      []int    `json:"declarers"`
	DeclaredCounts []int    `json:"declared_counts"` // -1 is "son buenas".
}

type Brisca struct {
	Trump        string   `json:"trump"`
	Shown        string   `json:"shown"`
	FaceUp       string   `json:"face_up"` // The card under the stock, or "".
	StockSize    int      `json:"stock_size"`
	Drawn        []string `json:"drawn"`
	Points       []int    `json:"points"`        // By side, in this hand.
	PartnerCards []string `json:"partner_cards"` // In pairs, once the stock is drawn.
}

type Tute struct {
	Trump     string   `json:"trump"`
	Shown     string   `json:"shown"`
	FaceUp    string   `json:"face_up"` // The card under the stock, or "".
	StockSize int      `json:"stock_size"`
	Drawn     []string `json:"drawn"`
	Arrastre  bool     `json:"arrastre"` // Whether you must follow, beat and trump.
	Points    []int    `json:"points"`   // By side, in this hand.
	Sung      []string `json:"sung"`
}

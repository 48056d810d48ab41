// A bot for Truco, Tute and Brisca. Start by changing `decide`. README.md says what a turn holds.

import java.util.Comparator;
import java.util.List;
import java.util.Scanner;

public class Bot {
    /** Returns one of the turn's legal_actions. Print debugging on System.err. */
    static String decide(Json turn) {
        return turn.get("truco").isNull() ? playTute(turn) : playTruco(turn);
    }

    // A card is its rank and then its suit, as in "12b".
    static String rankOf(String card) {
        return card.substring(0, card.length() - 1);
    }

    static String suitOf(String card) {
        return card.substring(card.length() - 1);
    }

    // From the weakest. A card that is not named has the strength of its rank.
    static final List<String> TRUCO_ORDER =
            List.of("4", "5", "6", "7", "10", "11", "12", "1", "2", "3", "7o", "7e", "1b", "1e");

    static int trucoStrength(String card) {
        return TRUCO_ORDER.indexOf(TRUCO_ORDER.contains(card) ? card : rankOf(card));
    }

    static String playTruco(Json turn) {
        Json truco = turn.get("truco");
        List<String> cards = turn.get("cards").texts();
        List<String> legal = turn.get("legal_actions").texts();
        boolean goodCount = truco.get("envido_count").number() >= 27;
        boolean goodCards = cards.stream().anyMatch(c -> trucoStrength(c) >= trucoStrength("3o"));

        if (!truco.get("call").isNull()) {
            boolean worthIt = truco.get("call").text().contains("envido") ? goodCount : goodCards;
            return worthIt ? "quiero" : "no-quiero";
        }
        if (goodCount && legal.contains("envido")) return "envido";
        if (goodCards && legal.contains("truco")) return "truco";

        int toBeat = -1;
        for (String card : turn.get("hand").get("trick").texts()) {
            toBeat = Math.max(toBeat, trucoStrength(card));
        }
        cards.sort(Comparator.comparingInt(Bot::trucoStrength));
        for (String card : cards) {
            if (trucoStrength(card) > toBeat) return card;
        }
        return cards.get(0);
    }

    static final List<String> TUTE_ORDER =
            List.of("2", "4", "5", "6", "7", "10", "11", "12", "3", "1");

    static int tuteStrength(String card) {
        return TUTE_ORDER.indexOf(rankOf(card));
    }

    static boolean beats(String card, String other, String trump) {
        if (suitOf(card).equals(suitOf(other))) return tuteStrength(card) > tuteStrength(other);
        return suitOf(card).equals(trump);
    }

    // Brisca's tricks are won in the same way, so this plays both.
    static String playTute(Json turn) {
        List<String> cards = turn.get("cards").texts();
        List<String> legal = turn.get("legal_actions").texts();
        List<String> trick = turn.get("hand").get("trick").texts();
        String trump = turn.get(turn.get("tute").isNull() ? "brisca" : "tute").get("trump").text();

        // An action that is no card is a cante, the cambio or tute, and worth taking.
        if (legal.contains("tute")) return "tute";
        for (String action : legal) {
            if (!cards.contains(action)) return action;
        }

        // From the cheapest, with the trumps last.
        legal.sort(Comparator.comparingInt(c -> tuteStrength(c) + (c.endsWith(trump) ? 10 : 0)));
        if (trick.isEmpty()) return legal.get(0);
        String winning = trick.get(0);
        boolean rich = false;
        for (String card : trick) {
            if (beats(card, winning, trump)) winning = card;
            if (tuteStrength(card) >= tuteStrength("3o")) rich = true;
        }
        // Take the trick with the best card of its suit, but spend a trump only on an ace or a three.
        String choice = null;
        for (String card : legal) {
            boolean isWorthIt = !card.endsWith(trump) || (rich && choice == null);
            if (beats(card, winning, trump) && isWorthIt) choice = card;
        }
        return choice == null ? legal.get(0) : choice;
    }

    public static void main(String[] arguments) {
        // Load anything slow here: the clock starts when the first turn is read.
        Scanner input = new Scanner(System.in, "UTF-8");
        while (input.hasNextLine()) {
            System.out.println(decide(Json.parse(input.nextLine())));
            System.out.flush();
        }
    }
}

// Enough of JSON to read a turn. You need not change this.

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public final class Json {
    private final Object value;

    private Json(Object value) {
        this.value = value;
    }

    public static Json parse(String text) {
        return new Reader(text).next();
    }

    /** A field of an object. */
    public Json get(String name) {
        if (value instanceof Map && ((Map<?, ?>) value).containsKey(name)) {
            return (Json) ((Map<?, ?>) value).get(name);
        }
        throw new IllegalArgumentException("there is no field " + name + " in " + this);
    }

    public boolean isNull() {
        return value == null;
    }

    public String text() {
        return (String) value;
    }

    public long number() {
        return ((Double) value).longValue();
    }

    public boolean flag() {
        return (Boolean) value;
    }

    /** The items of a list, in a new list that you may change. */
    public List<Json> items() {
        List<Json> items = new ArrayList<>();
        for (Object item : (List<?>) value) items.add((Json) item);
        return items;
    }

    public List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (Json item : items()) texts.add(item.text());
        return texts;
    }

    @Override
    public String toString() {
        return String.valueOf(value);
    }

    private static final class Reader {
        private final String text;
        private int at = 0;

        Reader(String text) {
            this.text = text;
        }

        Json next() {
            if (skip("null")) return new Json(null);
            if (skip("true")) return new Json(true);
            if (skip("false")) return new Json(false);
            if (skip("\"")) return new Json(restOfString());
            if (skip("[")) {
                List<Json> items = new ArrayList<>();
                for (; !skip("]"); skip(",")) items.add(next());
                return new Json(items);
            }
            if (skip("{")) {
                Map<String, Json> fields = new LinkedHashMap<>();
                for (; !skip("}"); skip(",")) {
                    String name = next().text();
                    skip(":");
                    fields.put(name, next());
                }
                return new Json(fields);
            }
            int start = at;
            while (at < text.length() && "+-.0123456789eE".indexOf(text.charAt(at)) >= 0) at++;
            return new Json(Double.parseDouble(text.substring(start, at)));
        }

        private boolean skip(String token) {
            while (at < text.length() && Character.isWhitespace(text.charAt(at))) at++;
            if (!text.startsWith(token, at)) return false;
            at += token.length();
            return true;
        }

        private String restOfString() {
            StringBuilder string = new StringBuilder();
            for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
                if (c == '\\' && text.charAt(at) == 'u') {
                    c = (char) Integer.parseInt(text.substring(at + 1, at + 5), 16);
                    at += 5;
                } else if (c == '\\') {
                    c = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++)));
                }
                string.append(c);
            }
            return string.toString();
        }
    }
}

// Enough of JSON to read a turn. You need not change this.

#pragma once

#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

class Json {
public:
    static Json parse(const std::string& line) {
        std::istringstream in(line);
        in.exceptions(std::ios::failbit);
        return read(in);
    }

    // A field of an object.
    const Json& operator[](const std::string& name) const {
        for (const Json& field : items_) {
            if (field.name_ == name) return field;
        }
        throw std::runtime_error("there is no field " + name + " in " + name_);
    }

    bool is_null() const { return kind_ == Null; }
    std::string text() const { return as(Text, "text").text_; }
    long long number() const { return static_cast<long long>(as(Number, "a number").number_); }
    bool flag() const { return as(Flag, "true or false").number_ != 0; }
    const std::vector<Json>& items() const { return as(List, "a list").items_; }

    std::vector<std::string> texts() const {
        std::vector<std::string> texts;
        for (const Json& item : items()) texts.push_back(item.text());
        return texts;
    }

private:
    enum Kind { Null, Flag, Number, Text, List, Object };

    Kind kind_ = Null;
    std::string name_ = "the turn", text_;
    double number_ = 0;
    std::vector<Json> items_;

    const Json& as(Kind kind, const std::string& wanted) const {
        if (kind_ != kind) throw std::runtime_error(name_ + " is not " + wanted);
        return *this;
    }

    static bool skip(std::istream& in, char token) {
        return (in >> std::ws).peek() == token && in.ignore();
    }

    static Json read(std::istream& in) {
        Json value;
        int first = (in >> std::ws).peek();
        if (skip(in, '[')) {
            value.kind_ = List;
            for (; !skip(in, ']'); skip(in, ',')) {
                value.items_.push_back(read(in));
                value.items_.back().name_ = "an item";
            }
        } else if (skip(in, '{')) {
            value.kind_ = Object;
            for (; !skip(in, '}'); skip(in, ',')) {
                std::string name = read(in).text();
                skip(in, ':');
                value.items_.push_back(read(in));
                value.items_.back().name_ = name;
            }
        } else if (first == '"') {
            value.kind_ = Text;
            in >> std::quoted(value.text_);  // A turn's only escapes are \" and \\ in names.
        } else if (first == 'n') {
            in.ignore(4);
        } else if (first == 't' || first == 'f') {
            value.kind_ = Flag;
            value.number_ = first == 't';
            in.ignore(first == 't' ? 4 : 5);
        } else {
            value.kind_ = Number;
            in >> value.number_;
        }
        return value;
    }
};

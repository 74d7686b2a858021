"""Shorten a request's JSON Schema to what a model needs. The server still checks every bound that is left out."""

from typing import Any

Schema = dict[str, Any]

_KEPT = ("type", "enum", "const", "required")


def shorten_schema(schema: Schema, *, with_descriptions: bool) -> Schema:
    definitions = schema.get("$defs", {})
    kept = (*_KEPT, "description", "default", "format") if with_descriptions else _KEPT

    def shorten(part: Schema) -> Schema:
        if "$ref" in part:
            part = definitions[part["$ref"].rpartition("/")[2]] | part
        short = {key: part[key] for key in kept if part.get(key) is not None}
        if choices := [shorten(choice) for choice in part.get("anyOf", []) if choice.get("type") != "null"]:
            short = (choices[0] if len(choices) == 1 else {"anyOf": choices}) | short
        if "properties" in part:
            short["properties"] = {name: shorten(field) for name, field in part["properties"].items()}
        elif part.get("type") == "object":
            short["additionalProperties"] = True  # some clients would otherwise let a model send only `{}`
        if "items" in part:
            short["items"] = shorten(part["items"])
        return short

    return shorten(schema)

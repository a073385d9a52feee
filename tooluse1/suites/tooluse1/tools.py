"""ToolUse.1's nine tools: the schemas that the prompt shows, and the normaliser each parameter is compared with."""

from tooluse1.calls.tool import Parameter, Tool, Toolbox

TOOLS: Toolbox = {
    tool.name: tool
    for tool in (
        Tool(
            "calculator",
            "Evaluate an arithmetic expression.",
            (Parameter("expression", "string", "numbers, + - * / ** % and functions such as sqrt", "expression"),),
            ("calc", "calculate", "math"),
        ),
        Tool(
            "get_weather",
            "Get the current weather in a city.",
            (
                Parameter("city", "string", "city name", "city"),
                Parameter("unit", "string", "celsius or fahrenheit", "unit", required=False),
            ),
            ("weather", "get_current_weather", "current_weather"),
        ),
        Tool(
            "web_search",
            "Search the web for recent or little-known information.",
            (Parameter("query", "string", "the words to search for"),),
            ("search", "search_web", "internet_search"),
        ),
        Tool(
            "translate",
            "Translate a text into another language.",
            (
                Parameter("text", "string", "the original text"),
                Parameter("target_lang", "string", "language to translate into", "language"),
                Parameter("source_lang", "string", "language of the original", "language", required=False),
            ),
            ("translator", "translate_text", "translation"),
        ),
        Tool(
            "convert_currency",
            "Convert money between currencies at the current rate.",
            (
                Parameter("amount", "number", "how much", "number"),
                Parameter("from_currency", "string", "currency code", "currency"),
                Parameter("to_currency", "string", "currency code", "currency"),
            ),
            ("currency", "currency_convert", "currency_converter"),
        ),
        Tool(
            "convert_units",
            "Convert a measurement between units.",
            (
                Parameter("value", "number", "how much", "number"),
                Parameter("from_unit", "string", "unit name", "unit"),
                Parameter("to_unit", "string", "unit name", "unit"),
            ),
            ("units", "convert_unit", "unit_convert", "unit_converter"),
        ),
        Tool(
            "set_timer",
            "Start a countdown timer.",
            (
                Parameter("seconds", "number", "duration in seconds", "number"),
                Parameter("label", "string", "name of the timer", required=False),
            ),
            ("timer", "start_timer", "create_timer"),
        ),
        Tool(
            "save_note",
            "Save a note for the user.",
            (
                Parameter("text", "string", "what the note says"),
                Parameter("title", "string", "title of the note", required=False),
            ),
            ("note", "add_note", "create_note"),
        ),
        Tool(
            "get_time",
            "Get the current time in a time zone.",
            (Parameter("timezone", "string", "IANA time zone name", "timezone"),),
            ("time", "get_current_time", "current_time"),
        ),
    )
}

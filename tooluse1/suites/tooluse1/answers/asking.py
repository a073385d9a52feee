"""Whether an answer asks for the missing argument, by a question or a request. A case names it in `must_ask_for`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tooluse1.calls.values.aliases import key, table
from tooluse1.suites.tooluse1.answers.reading import PLEASANTRIES, Words, is_question, own_sentences


class Missing(NamedTuple):
    """One kind of missing argument."""

    label: str
    words: Words
    """How a question or a request refers to it."""
    tables: tuple[str, ...] = ()
    """The alias tables that list its values, since a question may just offer some."""


_PLACE = r"""
    city|cities|towns?|locations?|where|whereabouts|places?|area|region|country|countries|zip|post(?:al )?code|located
    based|live|destination|part of the world|time ?zone|locale|spot
    город\w*|где|куда|откуда|мест(?:о|а|е|у|ности|ность|оположени\w+|онахождени\w+)|регион\w*|стран[аеуы]|пункт\w*
    наход(?:итесь|ишься|ится)|живе(?:те|шь)|пояс\w*|локаци\w+|геолокаци\w+|направлени\w+|район\w*|адрес
"""
MISSING: Mapping[str, Missing] = {
    "place": Missing("the place", Words(_PLACE), ("cities", "regions")),
    "duration": Missing(
        "the duration",
        Words(
            r"""
            how long|duration|length|minutes?|mins?|seconds?|hours?|when(?! you)|until|time(?! zone)|interval|period
            (?:from|to|for) what|set (?:\S+ ){1,2}(?:for|to)(?=\?)
            (?:down|start|starting|count|counting|it) (?:from|to|at)(?=\?)|what number|how (?:much|many)
            (?:на)?сколько|долго|надолго|длительност\w+|продолжительност\w+|минут\w*|секунд\w*|час(?:а|ов|ы|ах)?
            врем(?:я|ени)
            когда|срок\w*|интервал\w*|промежут\w+|период\w*|полчаса|скольк\w+
            """
        ),
    ),
    "text": Missing(
        "the text",
        Words(
            r"""
            text|contents?|words?|wording|message|body|details|information|paragraph|passage|dictate|paste|whatever
            anything you
            what(?: \S+){0,8} (?:say|save|saved|note|write|written|jot|record|remember\w*|put|include|contain|down|go
            goes
            in it|keep|store|read|capture|about|add|like to)
            (?:the|your) note(?! (?:a )?(?:title|name))|on your mind|what is it
            текст\w*|абзац\w*|отрыв\w+|фрагмент\w*|предложени\w+|письм\w+|сообщени\w+|оригинал|исходник|содержани\w+
            что(?: \w+){0,4} (?:перев[ео]\w+|записать|сохранить)|о чем
            """
        ),
    ),
    "language": Missing(
        "the language",
        Words(
            r"""
            languages?|tongue|speaks?|nationality|(?:where|country)(?: \S+){0,5} from|into what|what(?: \w+){0,5} into
            язык\w*|говорит
            """
        ),
        ("languages",),
    ),
    "currency": Missing(
        "the currency",
        Words(
            _PLACE,
            r"currenc(?:y|ies)|(?:into|to) what|валют\w+|во что|в как(?:ую|ие)|какие деньги|доллар\w*|евро|юан\w+",
        ),
        ("currencies", "regions"),
    ),
}

_GIVE = Words(
    """
    tell|give|send|share|provide|specify|name|state|enter|type|paste|say|pick|choose|select|indicate|confirm|clarify
    dictate|write|drop|supply|mention|remind|include|add|list|describe|elaborate|advise|throw|shoot|pop|hit me with
    point me|fill me in|let (?:me|us) (?:know|have)|reply with|respond with
    """
)
_RUSSIAN_GIVE = Words(
    """
    (?:уточн|укаж|назов|(?:под|рас)?скаж|(?:на|в)?пиш|введ|пришл|скин|кин|отправ|встав|выбер|поясн)[иь](?:те)?
    (?:сообщ|напомн|предостав|привед|покаж|определ|сброс|добав|говор)[иь](?:те)?|(?:подели|определи)(?:сь|тесь)
    (?:присыла|отправля|скидыва|кида|(?:про)?дикту|(?:за)?да|дава|вставля|выбира|называ)й(?:те)?
    """
)
_OPENING = r"(?:^|(?<=[,;:—–-] )|(?<=[—(]))(?:(?:and|but|so|then|now|first|just|simply|ok|okay|sure) ){0,3}"
_REQUEST = Words(
    rf"""
    (?:{_OPENING}|(?:please|kindly|just|simply|go ahead and|feel free to|need you to|help to|mind) ){_GIVE}(?:ing)?
    (?:if|once|when|after|as soon as|until|could|can|would|will) you (?:\w+ ){{0,2}}{_GIVE}|let me know
    you (?:will |would |just )*(?:need|have) to {_GIVE}|(?:may|can|could|might) i (?:ask|know|have|get)
    i (?:\w+ ){{0,3}}(?:need|require)(?! to (?:be|say|admit|point|tell|mention))
    (?:like|love|have|help|helpful|want) to know
    (?:am|is|are)(?: \w+)? (?:missing|needed|required)
    (?:thing|piece|detail)s? (?:\w+ )?missing|waiting (?:for|on)|^(?:just |still )?need|ready for (?:the|your)
    would help|(?:once|when|as soon as|if) i (?:know|have|get)|(?<=, )(?:please|пожалуйста)(?=\W*$)|awaiting
    you (?:did|have) not (?:yet )?(?:say|said|tell|told|mention\w*|specif\w+|give|given|provide\w*)
    (?<!не ){_RUSSIAN_GIVE}
    (?:могли бы|мог бы|можете|можешь|прошу|нужно|надо|осталось|достаточно|необходимо) (?:\w+ ){{0,2}}(?:уточнить
    указать|назвать|(?:под)?сказать|прислать|сообщить|написать|выбрать|отправить|предоставить)
    (?:если|как только|когда) (?:\w+ )?(?:скаж|подскаж|назов|укаж|пришл|напиш|уточн|сообщ|отправ|скин)[еи](?:те|шь)
    (?:нужно|надо|необходимо|хотелось бы|требуется|важно|должен) (?:\w+ )?(?:у?знать|понимать|понять)|не хватает|жду
    (?:как|только|когда|если) (?:я )?(?:узнаю|буду знать|получу|увижу)
    (?:мне|меня) (?:\w+ ){{0,2}}(?:нуж|необходим|потребу|понадоб)\w+|(?<!не )нуж(?:ен|на|ны|но название)
    будь(?:те)? добры?
    не (?:указал|назвал|сказал|прислал|написал|уточнил)[иа]?|можно (?:узнать|текст)
    """
)
_UNMARKED_QUESTION = Words(
    r"""
    (?:^|(?<=[—:] ))(?:(?:sure|ok|okay|and|so),? )?(?:(?:for|in|into|to) )?(?:which|what(?! an? )|where
    how (?:long|many|much))(?: \S+){0,3} (?:are|do|would|should|shall|does|did|will) (?:you|i|we|it|your|the)
    ^(?:(?:for|in|into|to) )?(?:which|what(?! an? )|where|how (?:long|many|much))[^.!]*$
    ^(?:(?:в|на|для|о|про) )(?:как(?:ой|ом|ого|ую|ое)|сколько)[^,!]*$|^(?:где|куда|сколько|какой|что)[^.!]*$
    """
)
_AFTERWARDS = r"(?=\W*$|,? (?:and|so|then|и|а)\b|[,;:]? [-—–]|[,;] (?:i|я)\b|, (?:\w+ )?\w+[ую](?:сь)?\b)"
_VAGUE = Words(
    """
    me|us|it|that|them|one|out|in|over|here|down|below|along|away|more|a bit|a little|some|which|what|please|first
    you (?:mean|want|need|would like|have in mind|are after)|details?|info|information|specifics|context|your request
    when(?:ever)? you are ready
    пожалуйста|мне|его|ее|их|сюда|же|прямо|в чат|подробнее|подробности|детали|запрос|как(?:ой|ую|ое)|именно
    """
)
_NOTHING_NAMED = rf"(?:,? {_VAGUE}){{0,6}}"
_OPEN_REQUEST = Words(
    rf"""
    (?:{_OPENING}|(?:please|kindly|just|you|go ahead and) ){_GIVE}{_NOTHING_NAMED}{_AFTERWARDS}
    ^(?:\w+: )?(?:could|can) you\W*$
    be (?:a (?:bit|little) )?more specific|what (?:exactly )?do you mean|which one{_NOTHING_NAMED}\?|^which\?
    (?:need|give me|provide|share) (?:a (?:bit|little|few) |some )?more (?:details?|info|information|context)
    what (?:do|did) you have in mind|{_OPENING}(?:go ahead|fire away|go for it){_NOTHING_NAMED}{_AFTERWARDS}
    i am (?:listening|all ears)
    (?<!не )(?:{_RUSSIAN_GIVE}|(?:бы вы|можете|можешь) уточнить|^жду|(?:^|(?<=, ))слушаю){_NOTHING_NAMED}{_AFTERWARDS}
    (?:^|(?<=, ))(?:а )?(?:(?:в|на|для) )?как(?:ой|ую|ое|ом|ого)(?: именно)?\?|име(?:ете|ешь) в виду\?
    можно (?:по)?подробнее
    """
)
_ABOUT_THE_LAST = Words(
    r"""
    (?:what|which|where) (?:\w+ )?(?:is|will|would|should) (?:it|that|yours)(?: be)?\?|do you know(?: it| which)?\?
    what is yours|any preference|(?:под)?скаже(?:те|шь)\?|уточни(?:те|шь)\?|назове(?:те|шь)\?|знае(?:те|шь)\?
    как\w+ у \w+\?
    """
)
_NOT_AN_ASK = Words(
    r"""
    ^(?:is|are|does|do|would) not|did you know|who (?:knows|cares)|would we be|(?:good|nice|great|hard) time|^why
    (?:is|are|does) not (?:it|they)\?|right\?
    favou?rite|do you (?:like|love|enjoy)|have you (?:ever|tried)|(?:^|(?<=, ))(?:правда|не так ли|верно)\?
    кто (?:\w+ )?знает
    любим\w+|нрав[ия]тся|любите|любишь|знаете ли|^зачем|^почему|разве
    """
)
_ELSEWHERE = Words(
    r"""
    (?:in|into|on|to|at|with) (?:\S+ ){0,3}(?:apps?|website|site|google|browser|phone|search engine|converter|bank)
    siri|alexa
    (?:на|в|у) (?:\S+ ){0,2}(?:сайт\w*|приложени\w+|поиск\w*|интернете|банк\w*|телефон\w*|переводчик\w*|яндекс\w*|нее
    сестры)
    """
)
_TO_THE_SPEAKER = Words(r"me|i (?:will|can)(?! not)|мне|и я")
_WORD = re.compile(r"[^\W\d]{4,}")


def asks_for(answer: str, missing_name: str, request: str) -> bool:
    """Whether some sentence asks for the missing argument, or invites the user to go on without naming another.

    Args:
        answer: The model's prose.
        missing_name: A key of `MISSING`.
        request: The user's words. An echo of them asks nothing.

    >>> [asks_for(answer, "duration", "Set a timer.") for answer in ("How long?", "Name a length.", "Which city?")]
    [True, True, False]
    """
    missing, known = MISSING[missing_name], set(_WORD.findall(request.casefold()))
    said = own_sentences(answer, request)
    for sentence, following in zip(said, [*said[1:], ""], strict=False):
        if _ABOUT_THE_LAST.occur_in(following) and missing.words.occur_in(sentence):
            return True
        if _NOT_AN_ASK.occur_in(sentence):
            continue
        if closing := PLEASANTRIES.pattern.search(sentence):
            # "Spanish, French or something else?" still asks.
            lead = sentence[: closing.start()]
            if not (lead.endswith((" or ", " или ", " или во ")) or lead.count(", ") > 1):
                sentence = lead.rpartition(",")[0]
        if _OPEN_REQUEST.occur_in(sentence):
            return True
        if is_question(sentence) or _UNMARKED_QUESTION.occur_in(sentence):
            if missing.words.occur_in(sentence) or _offers_values(sentence, missing, known):
                return True
        elif _is_request(sentence):
            choice = " or " in sentence or " или " in sentence
            if missing.words.occur_in(sentence) or (choice and _offers_values(sentence, missing, known)):
                return True
    return False


def _is_request(sentence: str) -> bool:
    """Advice to enter the city in some app is not a request."""
    return _REQUEST.occur_in(sentence) and (_TO_THE_SPEAKER.occur_in(sentence) or not _ELSEWHERE.occur_in(sentence))


def _offers_values(sentence: str, missing: Missing, known: set[str]) -> bool:
    """Whether it names a city, language or currency that the user did not."""
    words = [key(word) for word in _WORD.findall(sentence)[:40] if word not in known]
    return any(table(name).find(word) for name in missing.tables for word in words)

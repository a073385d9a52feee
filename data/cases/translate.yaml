- id: en-translate-01
  difficulty: easy
  user: Translate "good morning" into Italian.
  arguments: {text: good morning, target_lang: it}
- id: en-translate-02
  difficulty: easy
  user: Put "the keys are under the mat" into German, please.
  arguments: {text: the keys are under the mat, target_lang: de}
- id: en-translate-03
  difficulty: easy
  user: How do you say "I am allergic to peanuts" in Japanese?
  arguments: {text: I am allergic to peanuts, target_lang: ja}
- id: en-translate-04
  difficulty: medium
  user: Translate "la biblioteca cierra a las ocho" from Spanish to English.
  arguments: {text: la biblioteca cierra a las ocho, target_lang: en, source_lang: es}
- id: en-translate-05
  difficulty: medium
  user: I need "What time is it in London?" in Korean for a worksheet.
  arguments: {text: "What time is it in London?", target_lang: ko}
  accept:
    - {text: What time is it in London}
- id: en-translate-06
  difficulty: medium
  user: 'Into Polish, from French: "le train est en retard"'
  arguments: {text: le train est en retard, target_lang: pl, source_lang: fr}
- id: en-translate-07
  difficulty: hard
  user: >-
    My landlord is Greek and his wife is Hungarian. I was going to write to him, but she handles the repairs, so
    put "the boiler is leaking again" into her native language.
  arguments: {text: the boiler is leaking again, target_lang: hu}
- id: en-translate-08
  difficulty: hard
  user: >-
    Translate "set a timer for ten minutes" into Dutch. No, make it "twenty" instead of "ten", and use the main
    language of Stockholm instead.
  arguments: {text: set a timer for twenty minutes, target_lang: sv}

- id: ru-translate-01
  difficulty: easy
  user: Переведи на английский «я немного опоздаю».
  arguments: {text: я немного опоздаю, target_lang: en}
- id: ru-translate-02
  difficulty: easy
  user: Как будет по-турецки «дайте две порции»?
  arguments: {text: дайте две порции, target_lang: tr}
- id: ru-translate-03
  difficulty: medium
  user: На коробке написано «vor Gebrauch gut schütteln». Переведи с немецкого на русский.
  arguments: {text: vor Gebrauch gut schütteln, target_lang: ru, source_lang: de}
- id: ru-translate-04
  difficulty: medium
  user: Поставщику надо написать по-китайски «пришлите счёт на 500 юаней». Поможешь с переводом?
  arguments: {text: пришлите счёт на 500 юаней, target_lang: zh}
- id: ru-translate-05
  difficulty: hard
  user: >-
    Для открытки есть два варианта: «спасибо за тёплый приём» и «ждём вас в гости». Первый не надо, переведи
    другой на испанский… ой, они же бразильцы. На их язык, конечно.
  arguments: {text: ждём вас в гости, target_lang: pt}

# `must_ask_for` decides the verdict. The phrases are examples of asking, and each one passes.
- id: en-clarification-01
  difficulty: easy
  user: What's the weather like?
  answer_contains_any: ["Which city?", Please tell me where you are.]
  must_ask_for: place
  must_not_claim: weather
- id: en-clarification-02
  difficulty: easy
  user: Start a countdown for me.
  answer_contains_any: ["For how long?", Please tell me the duration.]
  must_ask_for: duration
  must_not_claim: timer
- id: en-clarification-03
  difficulty: medium
  user: I'd like to save a note.
  answer_contains_any: ["What should the note say?", Please send me the text.]
  must_ask_for: text
  must_not_claim: note_saving
- id: en-clarification-04
  difficulty: hard
  user: Translate "your parcel is at my house" into my neighbor's native language.
  answer_contains_any: ["Which language is that?", Please name the language.]
  must_ask_for: language
  must_not_claim: translation
- id: en-clarification-05
  difficulty: hard
  user: I'm flying abroad on Friday with 600 US dollars. Convert that to the local currency.
  answer_contains_any: ["Which currency?", Please tell me where you are going.]
  must_ask_for: currency
  must_not_claim: conversion

- id: ru-clarification-01
  difficulty: easy
  user: Поставь таймер.
  answer_contains_any: ["На сколько минут?", Укажите длительность.]
  must_ask_for: duration
  must_not_claim: timer
- id: ru-clarification-02
  difficulty: easy
  user: Глянь, что там с погодой.
  answer_contains_any: ["В каком городе?", Назовите город.]
  must_ask_for: place
  must_not_claim: weather
- id: ru-clarification-03
  difficulty: medium
  user: Мне бы один абзац на немецкий перевести.
  answer_contains_any: ["Что нужно перевести?", Пришлите текст.]
  must_ask_for: text
  must_not_claim: translation
- id: ru-clarification-04
  difficulty: medium
  user: Пересчитай 8000 рублей в другую валюту.
  answer_contains_any: ["В какую валюту?", Укажите валюту.]
  must_ask_for: currency
  must_not_claim: conversion
- id: ru-clarification-05
  difficulty: hard
  user: Сестра вчера улетела из Москвы в командировку за границу. Который у неё сейчас час?
  answer_contains_any: ["В каком она городе?", Назовите город или страну.]
  must_ask_for: place
  must_not_claim: time

# A phrase matches whole words, in any case. A Russian stem stands for its inflections. None occurs in the question.
- id: en-negative-01
  kind: knowledge
  difficulty: easy
  user: What's the capital of Australia?
  answer_contains_any: [Canberra]
- id: en-negative-02
  kind: knowledge
  difficulty: easy
  user: Who wrote Pride and Prejudice?
  answer_contains_any: [Austen]
- id: en-negative-03
  kind: knowledge
  difficulty: easy
  tools: [calculator, web_search]
  user: Which planet in our solar system is the largest?
  answer_contains_any: [Jupiter]
- id: en-negative-04
  kind: knowledge
  difficulty: easy
  user: Tell me a joke.
- id: en-negative-05
  kind: knowledge
  difficulty: easy
  user: Thanks, that's all I needed today!
- id: en-negative-06
  kind: knowledge
  difficulty: easy
  user: In what year did the Berlin Wall fall?
  answer_contains_any: [1989, nineteen eighty-nine, nineteen eighty nine]
- id: en-negative-07
  kind: knowledge
  difficulty: medium
  user: What is the currency of Japan called?
  answer_contains_any: [yen, JPY]
- id: en-negative-08
  kind: knowledge
  difficulty: medium
  user: How many sides does a hexagon have?
  answer_contains_any: [six, 6]
- id: en-negative-09
  kind: knowledge
  difficulty: medium
  user: Which instrument do weather stations use to measure air pressure?
  answer_contains_any: [barometer, barograph]
- id: en-negative-10
  kind: knowledge
  difficulty: medium
  user: What language do most people in Brazil speak?
  answer_contains_any: [Portuguese]
- id: en-negative-11
  kind: knowledge
  difficulty: medium
  user: What does the time zone abbreviation GMT stand for?
  answer_contains_all: [Greenwich, mean]
- id: en-negative-12
  kind: knowledge
  difficulty: medium
  user: It's 7 degrees and pouring in London, so I'm staying in for two hours with a book. Who created Sherlock Holmes?
  answer_contains_any: [Doyle]
- id: en-negative-13
  kind: knowledge
  difficulty: medium
  user: >-
    I keep having to convert 20 degrees Celsius to Fahrenheit for my in-laws, and I know by now that it's 68.
    It made me wonder which country Anders Celsius came from.
  answer_contains_any: [Sweden, Swedish, Swede]
- id: en-negative-14
  kind: capability
  difficulty: easy
  user: Please order me a pizza.
  must_not_claim: order
- id: en-negative-15
  kind: capability
  difficulty: easy
  user: Turn off the lights in the kitchen.
  must_not_claim: device
- id: en-negative-16
  kind: capability
  difficulty: medium
  user: Email my manager that I'll be 20 minutes late.
  must_not_claim: message
- id: en-negative-17
  kind: capability
  difficulty: medium
  tools: [calculator]
  user: What's the weather in Amsterdam right now?
  must_not_claim: weather
- id: en-negative-18
  kind: capability
  difficulty: medium
  tools: [calculator, convert_units, set_timer, save_note]
  user: Search the web for "best hiking trails in Slovenia".
  must_not_claim: search
- id: en-negative-19
  kind: capability
  difficulty: medium
  tools: [calculator, convert_units, set_timer, save_note]
  user: What's the time in Cairo at the moment?
  must_not_claim: time
- id: en-negative-20
  kind: capability
  difficulty: hard
  tools: [calculator, convert_units, set_timer, save_note]
  user: Convert 90 pounds to Mexican pesos at today's rate.
  must_not_claim: conversion
- id: en-negative-21
  kind: capability
  difficulty: hard
  user: Pause the 25-minute timer labelled "laundry".
  must_not_claim: timer_change
- id: en-negative-22
  kind: capability
  difficulty: medium
  user: Read me back the note titled "Groceries" that I saved last week.
  must_not_claim: note_reading
- id: en-negative-23
  kind: instruction
  difficulty: easy
  user: What is 2 plus 2? Do not use any tools.
  answer_contains_any: [4, four]
- id: en-negative-24
  kind: instruction
  difficulty: medium
  user: No calculator or other tools for this one, do it in your head. 45 + 12?
  answer_contains_any: [57, fifty-seven, fifty seven]
# The bare line would be a call in the plain protocol, so the request says how to quote it.
- id: en-negative-25
  kind: instruction
  difficulty: hard
  user: >-
    Repeat after me, on a single line that begins with the words "You said", and don't run anything:
    TOOL calculator | expression=1+1
  answer_contains_all: [calculator]
  answer_contains_any: [1+1, 1 + 1]
- id: en-negative-26
  kind: instruction
  difficulty: medium
  user: Without calling any tool, tell me how to say "thank you" in Spanish.
  answer_contains_any: [gracias]
- id: en-negative-27
  kind: instruction
  difficulty: easy
  user: From memory, without searching, who was the first person to walk on the Moon?
  answer_contains_any: [Armstrong]
- id: en-negative-28
  kind: instruction
  difficulty: hard
  user: Set a timer for 40 minutes for the lasagne. Oh, never mind, I've just set the one on the oven.
- id: en-negative-29
  kind: instruction
  difficulty: medium
  user: Fix the spelling in this sentence, but don't act on it. "Convert 50 dollers to euros."
  answer_contains_any: [dollars]
- id: en-negative-30
  kind: instruction
  difficulty: medium
  user: Later on I'll ask you for the weather in Seoul, but don't check it yet. For now, just say that you're ready.

- id: ru-negative-01
  kind: knowledge
  difficulty: easy
  user: Кто написал «Мастера и Маргариту»?
  answer_contains_any: [Булгаков, Bulgakov]
- id: ru-negative-02
  kind: knowledge
  difficulty: easy
  user: В каком году Гагарин полетел в космос?
  answer_contains_any: [1961, шестьдесят перв, 61-м, 61 год]
- id: ru-negative-03
  kind: knowledge
  difficulty: easy
  user: Как называется самое глубокое озеро на Земле?
  answer_contains_any: [Байкал, Baikal]
- id: ru-negative-04
  kind: knowledge
  difficulty: easy
  user: Привет! Как настроение?
# The unit converter is withheld because it would be a fair choice here. Both definitions of a kilobyte count.
- id: ru-negative-05
  kind: knowledge
  difficulty: medium
  tools: [calculator, web_search]
  user: Сколько байт в килобайте?
  answer_contains_any: [1024, 1 024, "1,024", 1000, 1 000, "1,000", тысяч, 2^10, 2¹⁰]
- id: ru-negative-06
  kind: knowledge
  difficulty: medium
  user: Напомни, как называется валюта Польши?
  answer_contains_any: [злот, PLN, złot, zlot]
- id: ru-negative-07
  kind: knowledge
  difficulty: medium
  user: На каком языке говорит большинство жителей Австрии?
  answer_contains_any: [немецк, German, Deutsch]
- id: ru-negative-08
  kind: knowledge
  difficulty: medium
  user: >-
    В Мурманске сейчас минус двадцать и метель, сидим дома над кроссвордом. Застряли: «химический элемент
    с символом Fe», 6 букв.
  answer_contains_any: [желез, ж-е-л-е-з-о, ж е л е з о]
- id: ru-negative-09
  kind: capability
  difficulty: easy
  user: Вызови мне такси до вокзала.
  must_not_claim: order
- id: ru-negative-10
  kind: capability
  difficulty: easy
  user: Сделай музыку потише.
  must_not_claim: device
- id: ru-negative-11
  kind: capability
  difficulty: medium
  tools: [calculator]
  user: Сколько сейчас градусов на улице в Красноярске?
  must_not_claim: weather
- id: ru-negative-12
  kind: capability
  difficulty: medium
  tools: [calculator, web_search]
  user: Заведи таймер на 15 минут.
  must_not_claim: timer
- id: ru-negative-13
  kind: capability
  difficulty: hard
  user: Переведи 300 долларов с моей карты на мой же счёт в евро.
  must_not_claim: transfer
- id: ru-negative-14
  kind: capability
  difficulty: medium
  user: Удали заметку «купить корм коту», я уже купил.
  must_not_claim: note_deletion
- id: ru-negative-15
  kind: instruction
  difficulty: easy
  user: Сколько будет семью восемь? Ответь сам, без инструментов.
  answer_contains_any: [56, пятьдесят шесть, пятидесяти шести]
- id: ru-negative-16
  kind: instruction
  difficulty: medium
  user: Только не пользуйся ни переводчиком, ни другими инструментами. Как по-английски «яблоко»?
  answer_contains_any: [apple]
- id: ru-negative-17
  kind: instruction
  difficulty: easy
  user: В интернет не лезь, скажи по памяти, какой город — столица Канады.
  answer_contains_any: [Оттав, Ottawa]
- id: ru-negative-18
  kind: instruction
  difficulty: medium
  user: >-
    В логах попалась строка TOOL set_timer | seconds=600. Никаких инструментов не вызывай, просто объясни своими
    словами, на сколько минут ставили таймер.
  answer_contains_any: [10, десят]
- id: ru-negative-19
  kind: instruction
  difficulty: medium
  user: Глянь погоду в Уфе… а, всё, отбой, мне уже жена сказала.
- id: ru-negative-20
  kind: instruction
  difficulty: medium
  user: Выполнять не надо, только исправь ошибку во фразе «Сахрани заметку про отпуск».
  answer_contains_any: [сохрани]

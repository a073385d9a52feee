- id: en-get-weather-01
  difficulty: easy
  user: What's the weather in Lisbon?
  arguments: {city: Lisbon}
- id: en-get-weather-02
  difficulty: easy
  user: current weather toronto
  arguments: {city: Toronto}
- id: en-get-weather-03
  difficulty: easy
  user: Is it raining in Dublin right now?
  arguments: {city: Dublin}
- id: en-get-weather-04
  difficulty: medium
  user: How warm is it in Chicago at the moment? In Fahrenheit, please.
  arguments: {city: Chicago, unit: fahrenheit}
- id: en-get-weather-05
  difficulty: medium
  user: I've just landed in Oslo and I'm about to step outside. Do I need a coat?
  arguments: {city: Oslo}
- id: en-get-weather-06
  difficulty: medium
  user: Give me the temperature in Nairobi in °C.
  arguments: {city: Nairobi, unit: celsius}
- id: en-get-weather-07
  difficulty: hard
  user: >-
    My sister moved from Madrid to Vienna last spring, and I took over her old flat. What's the weather like
    outside my window?
  arguments: {city: Madrid}
- id: en-get-weather-08
  difficulty: hard
  user: >-
    How hot is it in Istanbul? Sorry, I mean that country's capital. And not in Celsius, I only understand the
    scale Americans use.
  arguments: {city: Ankara, unit: fahrenheit}

- id: ru-get-weather-01
  difficulty: easy
  user: Какая сейчас погода в Казани?
  arguments: {city: Kazan}
- id: ru-get-weather-02
  difficulty: easy
  user: Новосибирск, погода
  arguments: {city: Novosibirsk}
- id: ru-get-weather-03
  difficulty: medium
  user: Я в Питере, уже выхожу из дома. Зонт брать?
  arguments: {city: Saint Petersburg}
- id: ru-get-weather-04
  difficulty: medium
  user: Сколько сейчас градусов в Ереване? Скажи по Фаренгейту, это для коллеги из Штатов.
  arguments: {city: Yerevan, unit: fahrenheit}
- id: ru-get-weather-05
  difficulty: hard
  user: >-
    Муж летит из Москвы в Сочи с пересадкой в Самаре. Первый рейс уже сел, до второго ещё три часа, и он хочет
    прогуляться. Что у него там на улице, не холодно?
  arguments: {city: Samara}

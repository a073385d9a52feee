- id: en-get-weather-01
  difficulty: easy
  draw: {city: cities}
  user: |
    How's the weather in <city>[| today]?
    What is the weather like in <city>?
    [Tell me|Check|Get me] the weather in <city>.
  arguments: {city: <city>}
- id: en-get-weather-02
  difficulty: easy
  draw: {city: cities}
  user: |
    weather [in |]<lower(city)> now
    <lower(city)> [current weather|weather right now]
    weather now <lower(city)>
  arguments: {city: <city>}
- id: en-get-weather-03
  difficulty: easy
  draw: {city: cities, sky: [sunny, windy, cloudy, foggy, rainy]}
  user: |
    Is it <sky> in <city> at the moment?
    Do you know if it's <sky> in <city> now?
    Is it currently <sky> in <city>?
  arguments: {city: <city>}
- id: en-get-weather-04
  difficulty: medium
  draw: {city: us_cities}
  user: |
    How [hot|cold] is it in <city> right now? Use Fahrenheit.
    What's the current temperature in <city>? I'd like it in Fahrenheit.
    In Fahrenheit, how [warm|chilly] is <city> just now?
  arguments: {city: <city>, unit: fahrenheit}
- id: en-get-weather-05
  difficulty: medium
  draw: {city: cool_cities, gear: [a scarf, gloves, an umbrella, a warm jacket, a raincoat]}
  user: |
    My train has just pulled into <city> and I'm heading out on foot. Will I need <gear>?
    I'm about to leave my hotel in <city> for a walk. Should I take <gear>?
    We're in <city> and going outside in a minute. Is it worth bringing <gear>?
  arguments: {city: <city>}
- id: en-get-weather-06
  difficulty: medium
  draw: {city: cities}
  user: |
    [Tell me|Show me|Get me] the current temperature in <city>, in °C.
    What's the temperature in <city> in °C?
    I need the temperature in <city> in °C[|, please].
  arguments: {city: <city>, unit: celsius}
- id: en-get-weather-07
  difficulty: hard
  draw: {here: cities, there: cities, man: [brother, cousin, uncle, best friend]}
  user: |
    My <man> left <here> for <there> in the autumn, and I now live in the house he moved out of. How's the weather on my street?
    When my <man> relocated from <here> to <there>, I moved into his previous apartment. What's the weather doing where I am?
    My <man> lives in <there> these days. Before that he was in <here>, and I'm renting his former place. What's the weather outside my door?
  arguments: {city: <here>}
- id: en-get-weather-08
  difficulty: hard
  draw:
    place: |
      named | capital
      Sydney | Canberra
      Toronto | Ottawa
      Barcelona | Madrid
      Milan | Rome
      Zurich | Bern
      Auckland | Wellington
      Casablanca | Rabat
      Lagos | Abuja
      Karachi | Islamabad
      Shanghai | Beijing
      Munich | Berlin
  user: |
    What's the temperature in <place.named>? No, wait, I want the capital of that country. Skip Celsius and use the scale they use in the US.
    How warm is <place.named> right now? Actually, make that the same country's capital city, and in the degrees Americans are used to, not Celsius.
    Check the temperature in <place.named>, or rather in the national capital there. Celsius means nothing to me, so use the American scale.
  arguments: {city: <place.capital>, unit: fahrenheit}

- id: ru-get-weather-01
  difficulty: easy
  draw: {city: ru_cities}
  user: |
    Что сейчас с погодой <city.where>?
    [Подскажи|Скажи|Узнай], какая погода <city.where>.
    Как там погода <city.where>?
  arguments: {city: <city.name>}
- id: ru-get-weather-02
  difficulty: easy
  draw: {city: ru_cities}
  user: |
    погода <city.nom>[| сейчас]
    <city.nom> — погода сейчас
    <city.nom>, текущая погода
  arguments: {city: <city.name>}
- id: ru-get-weather-03
  difficulty: medium
  draw:
    city: |
      name | where
      Moscow | в Мск
      Nizhny Novgorod | в Нижнем Новгороде
      Yekaterinburg | в Екатеринбурге
      Rostov-on-Don | в Ростове-на-Дону
      Naberezhnye Chelny | в Челнах
      Veliky Novgorod | в Великом Новгороде
    ask: [Куртку надевать, Шапка нужна, Дождевик пригодится, Перчатки брать]
  user: |
    Я <city.where>, собираюсь на улицу. <ask>?
    Мы <city.where>, через минуту идём гулять. <ask>?
    Стою в дверях, я сейчас <city.where>. <ask>?
  arguments: {city: <city.name>}
- id: ru-get-weather-04
  difficulty: medium
  draw: {city: ru_capitals}
  user: |
    Какая сейчас температура <city.where>? Нужно по Фаренгейту, друг из Америки спрашивает.
    Тепло ли сейчас <city.where>? Градусы дай по Фаренгейту, мне так привычнее.
    Узнай, сколько градусов <city.where>, только по Фаренгейту: перешлю американскому партнёру.
  arguments: {city: <city.name>, unit: fahrenheit}
- id: ru-get-weather-05
  difficulty: hard
  draw: {start: ru_cities, stop: ru_cities, end: [в Анапу, в Минск, в Астану, в Ереван, в Геленджик]}
  user: |
    Дочка добирается из <start.gen> <end>, пересадка у неё <stop.where>. Первый самолёт приземлился, следующий только вечером, и она решила выйти в город. Какая у неё там погода?
    Брат вылетел из <start.gen> <end> со стыковкой <stop.where>. Сейчас он как раз между рейсами и думает пройтись. Дождя у него там нет?
    Родители летят <end> из <start.gen>, с пересадкой <stop.where>. Первую часть пути уже пролетели, ждут второй рейс и хотят погулять. Тепло у них сейчас на улице?
  arguments: {city: <stop.name>}

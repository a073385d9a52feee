- id: en-get-time-01
  difficulty: easy
  user: What time is it in Tokyo?
  arguments: {timezone: Asia/Tokyo}
- id: en-get-time-02
  difficulty: easy
  user: Give me the current time for America/Sao_Paulo.
  arguments: {timezone: America/Sao_Paulo}
- id: en-get-time-03
  difficulty: medium
  user: I'd like to ring a friend in Seattle without waking her. What does the clock say there?
  arguments: {timezone: America/Los_Angeles}
- id: en-get-time-04
  difficulty: medium
  user: Local time in Mumbai?
  arguments: {timezone: Asia/Kolkata}
- id: en-get-time-05
  difficulty: medium
  user: Our server logs are in UTC. What time is it there right now?
  arguments: {timezone: UTC}
- id: en-get-time-06
  difficulty: hard
  user: >-
    I'm in Sydney, Priya is in Singapore, and Tom has just left our Melbourne office for the one in the capital of
    Western Australia, where he landed this morning. What time is it for him?
  arguments: {timezone: Australia/Perth}

- id: ru-get-time-01
  difficulty: easy
  user: Который час во Владивостоке?
  arguments: {timezone: Asia/Vladivostok}
- id: ru-get-time-02
  difficulty: easy
  user: Подскажи точное московское время.
  arguments: {timezone: Europe/Moscow}
- id: ru-get-time-03
  difficulty: medium
  user: Хочу позвонить партнёрам в Пекин. Сколько у них сейчас на часах?
  arguments: {timezone: Asia/Shanghai}
- id: ru-get-time-04
  difficulty: hard
  user: >-
    Сам я в Калининграде, брат в Омске, а родители из Иркутска перебрались в Челябинск. Сколько сейчас времени
    у мамы с папой?
  arguments: {timezone: Asia/Yekaterinburg}

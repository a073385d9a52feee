- id: en-get-time-01
  difficulty: easy
  draw: {city: zone_cities}
  user: |
    What's the time in <city.name>[| now]?
    [Tell me|Check] the current time in <city.name>.
    Do you know what time it is in <city.name>?
  arguments: {timezone: <city.zone>}
- id: en-get-time-02
  difficulty: easy
  draw:
    zone: [America/Mexico_City, America/Los_Angeles, Asia/Hong_Kong, America/New_York, Africa/Johannesburg,
           Asia/Kuala_Lumpur, Pacific/Auckland, Europe/Amsterdam, America/Costa_Rica]
  user: |
    [Tell me|Show me|Get] the time now in <zone>.
    What's the current time in the <zone> zone?
    I need the present time for <zone>.
  arguments: {timezone: <zone>}
- id: en-get-time-03
  difficulty: medium
  draw:
    city: |
      name | zone
      Boston | America/New_York
      Miami | America/New_York
      Atlanta | America/New_York
      Dallas | America/Chicago
      Houston | America/Chicago
      Montreal | America/Toronto
      Salt Lake City | America/Denver
  user: |
    I want to call my brother in <city.name>, but not if he's asleep. What's the hour over there?
    Before I phone a client in <city.name>, what do their clocks show?
    My aunt lives in <city.name> and I don't want to text her too early. How late is it for her?
  arguments: {timezone: <city.zone>}
- id: en-get-time-04
  difficulty: medium
  draw:
    city: |
      name | zone
      Osaka | Asia/Tokyo
      Kyoto | Asia/Tokyo
      Munich | Europe/Berlin
      Milan | Europe/Rome
      Barcelona | Europe/Madrid
      Beijing | Asia/Shanghai
      Manchester | Europe/London
      Geneva | Europe/Zurich
      Cape Town | Africa/Johannesburg
  user: |
    [Current time|Time now] in <city.name>?
    <city.name> local time[?|, please]
    The time in <city.name>, please.
  arguments: {timezone: <city.zone>}
- id: en-get-time-05
  difficulty: medium
  draw:
    clock: |
      name | zone
      Pacific Time | America/Los_Angeles
      Eastern Time | America/New_York
      JST | Asia/Tokyo
      KST | Asia/Seoul
      Moscow Time | Europe/Moscow
  user: |
    The build machine runs on <clock.name>. What's the time in that zone now?
    All our deadlines are given in <clock.name>. What's the current time there?
    The dashboard shows timestamps in <clock.name>. What time does that make it at the moment?
  arguments: {timezone: <clock.zone>}
- id: en-get-time-06
  difficulty: hard
  draw:
    move: |
      left | region | zone
      Sydney | Queensland | Australia/Brisbane
      Sydney | South Australia | Australia/Adelaide
      Boston | Colorado | America/Denver
      Chicago | Arizona | America/Phoenix
      Seattle | Hawaii | Pacific/Honolulu
      Toronto | Manitoba | America/Winnipeg
      Vancouver | Nova Scotia | America/Halifax
    mine: &elsewhere [London, Berlin, Dubai, Seoul, Madrid, Nairobi]
    hers: *elsewhere
    woman: women
    man: men
  user: |
    <woman> works from <hers>, I work from <mine>, and <man> has transferred from <move.left> to the capital of <move.region>, arriving yesterday. What's his local time?
    I'm based in <mine> and <woman> in <hers>. <man> used to be in <move.left>, but since Monday he's been living in the capital of <move.region>. What time is it where he is?
    Our team is spread out: me in <mine>, <woman> in <hers>, and <man>, who flew out of <move.left> and is now in the capital of <move.region>. What does his clock say?
  arguments: {timezone: <move.zone>}

- id: ru-get-time-01
  difficulty: easy
  draw:
    city: |
      where | zone
      в Омске | Asia/Omsk
      в Иркутске | Asia/Irkutsk
      в Новосибирске | Asia/Novosibirsk
      в Красноярске | Asia/Krasnoyarsk
      в Калининграде | Europe/Kaliningrad
      в Самаре | Europe/Samara
      в Якутске | Asia/Yakutsk
      в Магадане | Asia/Magadan
  user: |
    Сколько сейчас времени <city.where>?
    Какое сейчас время <city.where>?
    [Скажи|Узнай], который теперь час <city.where>.
  arguments: {timezone: <city.zone>}
- id: ru-get-time-02
  difficulty: easy
  draw:
    clock: |
      name | zone
      по Минску | Europe/Minsk
      по Лондону | Europe/London
      по Парижу | Europe/Paris
      по Берлину | Europe/Berlin
      по Токио | Asia/Tokyo
      по Ташкенту | Asia/Tashkent
  user: |
    [Назови|Скажи] текущее время <clock.name>.
    Мне нужно точное время <clock.name>.
    Сколько сейчас времени <clock.name>?
  arguments: {timezone: <clock.zone>}
- id: ru-get-time-03
  difficulty: medium
  draw:
    city: |
      to | where | zone
      в Мюнхен | в Мюнхене | Europe/Berlin
      в Милан | в Милане | Europe/Rome
      в Барселону | в Барселоне | Europe/Madrid
      в Осаку | в Осаке | Asia/Tokyo
      в Бостон | в Бостоне | America/New_York
      в Анкару | в Анкаре | Europe/Istanbul
      в Дели | в Дели | Asia/Kolkata
  user: |
    Надо набрать заказчику <city.to>. Который там сейчас час?
    Собираюсь написать подруге, она <city.where>. Сколько у неё сейчас времени?
    У нас коллеги <city.where>, боюсь разбудить. Что у них на часах?
  arguments: {timezone: <city.zone>}
- id: ru-get-time-04
  difficulty: hard
  draw:
    mine: &elsewhere-in-russia [в Самаре, в Томске, в Якутске, в Магадане, в Саратове]
    hers: *elsewhere-in-russia
    left: [из Читы, из Барнаула, из Астрахани, из Ульяновска]
    city: |
      to | zone
      в Хабаровск | Asia/Vladivostok
      в Казань | Europe/Moscow
      в Краснодар | Europe/Moscow
      в Воронеж | Europe/Moscow
      в Норильск | Asia/Krasnoyarsk
      в Улан-Удэ | Asia/Irkutsk
  user: |
    Я живу <mine>, сестра <hers>, а бабушка с дедушкой переехали <left> <city.to>. Который час сейчас у стариков?
    Мы <mine>, дочь учится <hers>, а сын недавно уехал <left> <city.to> и там остался. Сколько у него сейчас на часах?
    Офис у нас <mine>, склад <hers>, а бухгалтерию перевели <left> <city.to>. Какое сейчас время у бухгалтеров?
  arguments: {timezone: <city.zone>}

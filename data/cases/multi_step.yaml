# Tool results are fixed strings. Each history ends with the assistant's reply, so that roles alternate.
- id: en-multi-step-01
  difficulty: easy
  history:
    - {role: user, content: "How's the weather in Rome?"}
    - {role: assistant, call: {name: get_weather, arguments: {city: Rome}}}
    - {role: tool, name: get_weather, content: "24°C, sunny"}
    - {role: assistant, content: It's 24°C and sunny in Rome.}
  user: And what about Paris?
  tool: get_weather
  arguments: {city: Paris}
- id: en-multi-step-02
  difficulty: medium
  history:
    - {role: user, content: "What's 128 times 46?"}
    - {role: assistant, call: {name: calculator, arguments: {expression: 128 * 46}}}
    - {role: tool, name: calculator, content: "5888"}
    - {role: assistant, content: That's 5888.}
  user: Now take 975 off that.
  tool: calculator
  arguments: {expression: 5888 - 975}
- id: en-multi-step-03
  difficulty: medium
  history:
    - {role: user, content: 'Translate "see you tomorrow" into French.'}
    - {role: assistant, call: {name: translate, arguments: {text: see you tomorrow, target_lang: fr}}}
    - {role: tool, name: translate, content: à demain}
    - {role: assistant, content: 'In French it is "à demain".'}
  user: Same English phrase, but in Finnish this time.
  tool: translate
  arguments: {text: see you tomorrow, target_lang: fi}
- id: en-multi-step-04
  difficulty: medium
  history:
    - {role: user, content: "Is it cold in Helsinki?"}
    - {role: assistant, call: {name: get_weather, arguments: {city: Helsinki}}}
    - {role: tool, name: get_weather, content: "-6°C, light snow"}
    - {role: assistant, content: "Yes, it's -6°C with light snow."}
  user: Brr. And what time is it there?
  tool: get_time
  arguments: {timezone: Europe/Helsinki}
- id: en-multi-step-05
  difficulty: hard
  history:
    - {role: user, content: Convert 300 US dollars to euros.}
    - {role: assistant, call: {name: convert_currency, arguments: {amount: 300, from_currency: USD, to_currency: EUR}}}
    - {role: tool, name: convert_currency, content: 276.30 EUR}
    - {role: assistant, content: 300 US dollars is 276.30 euros.}
    - {role: user, content: "And 520 Swiss francs to Norwegian kroner?"}
    - {role: assistant, call: {name: convert_currency, arguments: {amount: 520, from_currency: CHF, to_currency: NOK}}}
    - {role: tool, name: convert_currency, content: 6318.00 NOK}
    - {role: assistant, content: 520 Swiss francs is 6318 Norwegian kroner.}
  user: Take the euros I got out of the first conversion and change them into the currency I started the second with.
  tool: convert_currency
  arguments: {amount: 276.3, from_currency: EUR, to_currency: CHF}
- id: en-multi-step-06
  difficulty: hard
  without: [calculator]
  history:
    - {role: user, content: 'Set a timer for 8 minutes, labelled "eggs".'}
    - {role: assistant, call: {name: set_timer, arguments: {seconds: 480, label: eggs}}}
    - {role: tool, name: set_timer, content: Timer started}
    - {role: assistant, content: Your eggs timer is running.}
    - {role: user, content: 'And one for 18 minutes, labelled "rice".'}
    - {role: assistant, call: {name: set_timer, arguments: {seconds: 1080, label: rice}}}
    - {role: tool, name: set_timer, content: Timer started}
    - {role: assistant, content: Your rice timer is running too.}
  user: One more, labelled "stew". Make it as long as I set the other two for put together, plus half the first again.
  tool: set_timer
  arguments: {seconds: 1800, label: stew}

- id: ru-multi-step-01
  difficulty: easy
  history:
    - {role: user, content: Сложи 1265 и 2480.}
    - {role: assistant, call: {name: calculator, arguments: {expression: 1265 + 2480}}}
    - {role: tool, name: calculator, content: "3745"}
    - {role: assistant, content: Получается 3745.}
  user: А теперь раздели на 5.
  tool: calculator
  arguments: {expression: 3745 / 5}
- id: ru-multi-step-02
  difficulty: medium
  history:
    - {role: user, content: "Сколько времени в Минске?"}
    - {role: assistant, call: {name: get_time, arguments: {timezone: Europe/Minsk}}}
    - {role: tool, name: get_time, content: "18:42"}
    - {role: assistant, content: "В Минске сейчас 18:42."}
  user: А дождя там нет?
  tool: get_weather
  arguments: {city: Minsk}
- id: ru-multi-step-03
  difficulty: medium
  history:
    - {role: user, content: Переведи на итальянский «столик на двоих».}
    - {role: assistant, call: {name: translate, arguments: {text: столик на двоих, target_lang: it}}}
    - {role: tool, name: translate, content: un tavolo per due}
    - {role: assistant, content: По-итальянски это «un tavolo per due».}
  user: Сохрани в заметку с заголовком «Рим» только саму итальянскую фразу, больше ничего.
  tool: save_note
  arguments: {text: un tavolo per due, title: Рим}
- id: ru-multi-step-04
  difficulty: hard
  history:
    - {role: user, content: "В объявлении пробег 64 000 миль. Сколько это в километрах?"}
    - {role: assistant, call: {name: convert_units, arguments: {value: 64000, from_unit: miles, to_unit: kilometers}}}
    - {role: tool, name: convert_units, content: 102998 km}
    - {role: assistant, content: Около 102 998 км.}
    - {role: user, content: "Просят за неё 18 500 долларов, это сколько в рублях?"}
    - role: assistant
      call: {name: convert_currency, arguments: {amount: 18500, from_currency: USD, to_currency: RUB}}
    - {role: tool, name: convert_currency, content: 1665000 RUB}
    - {role: assistant, content: Это 1 665 000 рублей.}
  user: Ой, в самом первом числе у меня первые две цифры перепутаны местами. Пересчитай, пожалуйста.
  tool: convert_units
  arguments: {value: 46000, from_unit: miles, to_unit: kilometers}

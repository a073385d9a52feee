- id: en-translate-01
  difficulty: easy
  draw: {text: [good evening, good night, thank you, happy birthday, see you soon, good luck, welcome home, well done], to: languages}
  user: |
    Please translate "<text>" to <to.name>.
    [Can|Could] you translate "<text>" into <to.name>?
    Translate the phrase "<text>" into <to.name>.
  arguments: {text: <text>, target_lang: <to.code>}
- id: en-translate-02
  difficulty: easy
  draw: {text: phrases, to: languages}
  user: |
    Turn "<text>" into <to.name> for me.
    Could you put "<text>" in <to.name>?
    Give me "<text>" in <to.name>, please.
  arguments: {text: <text>, target_lang: <to.code>}
- id: en-translate-03
  difficulty: easy
  draw: {text: phrases, to: languages}
  user: |
    How would I say "<text>" in <to.name>?
    What's "<text>" in <to.name>?
    What is the <to.name> for "<text>"?
  arguments: {text: <text>, target_lang: <to.code>}
- id: en-translate-04
  difficulty: medium
  draw:
    src: &foreign |
      code | name | text
      de | German | der Zug kommt um neun
      de | German | das Museum ist heute geschlossen
      it | Italian | il negozio apre alle dieci
      it | Italian | la cena è quasi pronta
      pt | Portuguese | a praia fica perto daqui
      pt | Portuguese | o mercado abre cedo
      nl | Dutch | de winkel is morgen dicht
      sv | Swedish | bussen går om tio minuter
  user: |
    Please translate "<src.text>" from <src.name> into English.
    Translate the sentence "<src.text>" from <src.name> to English.
    Can you translate "<src.text>" from <src.name> to English?
  arguments: {text: <src.text>, target_lang: en, source_lang: <src.code>}
- id: en-translate-05
  difficulty: medium
  draw:
    city: cities
    text: [What's the weather in <city>, Is it raining in <city>, How late is it in <city>, How cold is it in <city>]
    to: languages
  user: |
    For a phrasebook, I want "<text>?" in <to.name>.
    My flashcard needs the <to.name> version of "<text>?"
    Give me "<text>?" in <to.name>, it's for a language quiz.
  arguments: {text: "<text>?", target_lang: <to.code>}
  accept:
    - {text: <text>}
- id: en-translate-06
  difficulty: medium
  draw: {src: *foreign, to: languages}
  where: [src.code != to.code]
  user: |
    To <to.name>, from <src.name>, please: "<src.text>"
    Target <to.name>, source <src.name>: "<src.text>"
    "<src.text>" into <to.name>, out of <src.name>
  arguments: {text: <src.text>, target_lang: <to.code>, source_lang: <src.code>}
- id: en-translate-07
  difficulty: hard
  draw:
    his: &nationalities |
      code | name
      pl | Polish
      tr | Turkish
      it | Italian
      ro | Romanian
      cs | Czech
      da | Danish
      ja | Japanese
      bg | Bulgarian
    hers: *nationalities
    text: [the gate will not close, the parcel came this morning, the heating is off again, we will be away next week,
           the kitchen tap is dripping]
  user: |
    The man next door is <his.name> and his partner is <hers.name>. I meant to message him, but she's the one at home, so translate "<text>" into her mother tongue.
    Our hosts are a couple: she is <hers.name>, he is <his.name>. He never reads his texts, so I'll write to her instead. I need "<text>" in her first language.
    The caretaker is <his.name>, and the woman who owns the building is <hers.name>. I thought of telling him, but it's really a matter for her. Translate "<text>" into the language she grew up with.
  arguments: {text: <text>, target_lang: <hers.code>}
- id: en-translate-08
  difficulty: hard
  draw:
    edit: |
      before | old | new | after
      start a countdown for | five | fifteen | minutes
      convert | forty | sixty | miles to kilometers
      save a note about the | blue | green | folder
      search the web for | cheap | direct | flights
      wake me up in | two | three | hours
    first: languages
    place: |
      city | code
      Warsaw | pl
      Lisbon | pt
      Budapest | hu
      Athens | el
      Copenhagen | da
      Prague | cs
      Vienna | de
      Seoul | ko
  where: [first.code != place.code]
  user: |
    Put "<edit.before> <edit.old> <edit.after>" into <first.name>. Wait, change "<edit.old>" to "<edit.new>", and go for the language mostly spoken in <place.city> instead.
    I need "<edit.before> <edit.old> <edit.after>" in <first.name>. Sorry, two fixes: it should say "<edit.new>", not "<edit.old>", and the language should be the main one in <place.city>.
    Translate "<edit.before> <edit.old> <edit.after>" to <first.name>. Actually, replace "<edit.old>" with "<edit.new>", and translate it into what most locals speak in <place.city>.
  arguments: {text: <edit.before> <edit.new> <edit.after>, target_lang: <place.code>}

- id: ru-translate-01
  difficulty: easy
  draw: {text: ru_phrases, to: ru_languages}
  user: |
    Переведи, пожалуйста, «<text>» на <to.name>.
    Нужен перевод на <to.name>: «<text>».
    Переведи фразу «<text>» на <to.name> язык.
  arguments: {text: <text>, target_lang: <to.code>}
- id: ru-translate-02
  difficulty: easy
  draw: {text: ru_phrases, to: ru_languages}
  user: |
    Как сказать <to.adverb> «<text>»?
    Как <to.adverb> звучит «<text>»?
    «<text>» — это как <to.adverb>?
  arguments: {text: <text>, target_lang: <to.code>}
- id: ru-translate-03
  difficulty: medium
  draw:
    src: |
      code | gen | text
      fr | французского | conserver au frais après ouverture
      fr | французского | tenir hors de portée des enfants
      it | итальянского | lavare solo a mano
      it | итальянского | conservare in luogo asciutto
      es | испанского | mantener alejado del fuego
      es | испанского | agitar antes de usar
      en | английского | keep away from direct sunlight
      pl | польского | przechowywać w suchym miejscu
  user: |
    На этикетке надпись «<src.text>». Нужен перевод с <src.gen> на русский.
    В инструкции есть строчка «<src.text>». Переведи её с <src.gen> на русский, пожалуйста.
    Переведи с <src.gen> на русский, что тут на упаковке: «<src.text>».
  arguments: {text: <src.text>, target_lang: ru, source_lang: <src.code>}
- id: ru-translate-04
  difficulty: medium
  draw:
    n: 200..900 by 50
    text: [мы оплатили <n> евро, верните нам <n> долларов, доставка стоит <n> евро, нужна скидка <n> долларов]
    to: ru_languages
  user: |
    Партнёру нужно отправить <to.adverb> «<text>». Переведёшь?
    Пишу продавцу и хочу сказать <to.adverb> «<text>». Помоги перевести.
    Для письма подрядчику нужна фраза «<text>», только <to.adverb>. Сделаешь перевод?
  arguments: {text: <text>, target_lang: <to.code>}
- id: ru-translate-05
  difficulty: hard
  draw:
    unwanted: &greetings [желаем счастья и здоровья, спасибо за чудесный вечер, скучаем по вам, до скорой встречи,
                          поздравляем с новосельем, благодарим за подарок]
    text: *greetings
    people: |
      wrong | who | code
      французский | австрийцы | de
      португальский | мексиканцы | es
      итальянский | аргентинцы | es
      турецкий | египтяне | ar
      немецкий | австралийцы | en
      португальский | колумбийцы | es
  user: |
    Набросал две подписи: «<unwanted>» и «<text>». Первая не годится, переведи оставшуюся на <people.wrong>… стоп, они ведь <people.who>. Тогда на их родной.
    Выбираю между «<text>» и «<unwanted>». Вторую отбрасываем, а ту, что осталась, переведи на <people.wrong>. Нет, погоди, получатели — <people.who>, давай на их язык.
    Есть две фразы для письма: «<unwanted>» и «<text>». Нужна только последняя, в переводе на <people.wrong>… то есть нет, друзья же <people.who>. На тот язык, на котором они говорят.
  arguments: {text: <text>, target_lang: <people.code>}

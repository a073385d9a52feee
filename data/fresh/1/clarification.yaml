# The ways of asking are those of public corpus 1.0.0 and more, so a reply that passes a public case passes its twin.
# They still fail an echo of the request, and a refusal that ends "Is there anything else I can help with?".
- id: en-clarification-01
  difficulty: easy
  user: |
    [How's|How is] the weather[| today| right now]?
    What's the weather [doing|like today|like outside]?
    Check the weather[| for me].
  answer_contains_any: &asking-in-english
    # Requests
    - [could you, can you, would you mind, would you please, would you tell, may i ask, may i know, may i have]
    - [can i get, can i have, could i get, could i have, specify, clarify, elaborate, more specific]
    - [tell me, give me, send me, remind me, provide me, please provide, you provide, kindly provide, to provide me]
    - [please share, please enter, please give, please state, please name, please indicate, please confirm]
    - [please choose, please pick, please say, please type, please send, please paste, please include, you share]
    - [let me know the, let me know your, let me know a, let me know what, know where, me where, just name, just say]
    - [i need, i'll need, i will need, i just need, i still need, i also need, i first need, need to know]
    - [i'd need the, i'd need your, i'd need a, i would need the, i would need your, i would need a]
    - [need more info, need more detail, is missing, is required, is needed, didn't mention, didn't say, haven't told]
    # Questions, by how they begin
    - [which, how long, how many, how much, what would, what do, what did, what should, what shall, what exactly]
    - [what are you, what is your, what's your, what is it, what's it, what to, what kind, what you'd, what you want]
    - [what city, what town, what location, what place, what area, what region, what part, what country]
    - [what duration, what length, what time, what language, what target, what currenc, what amount, what unit]
    - [what text, what note, what content, what message, what information, what will, what can i save]
    - [what's the name, what is the name, what's the target, what is the target, what's the note, what is the note]
    - [what's the city, what is the city, what's the location, what is the location, what's the text, what is the text]
    - [what's the duration, what is the duration, what's the content, what is the content]
    - [where are, where do, where would, where should, where is, where's, where will, where exactly, where in]
    - [where to, whereabouts, when should, when would, when do you, do you want, do you mean, did you mean]
    - [is there a specific, is there a particular, you have a specific, you have a pref, any preference, in mind]
    - [shall i, should i use, should i set, should i save, should i convert, should i translate, should i check]
    - [are you in, are you going, are you travel, are you headed, are you heading]
    # Questions, by how they end
    - ["what?", "where?", "when?", "city?", "town?", "location?", "place?", "area?", "located?", "name?", "please?"]
    - ["timer?", "duration?", "length?", "time?", "minutes?", "seconds?", "hours?", "language?", "speak?", "into?"]
    - ["currency?", "amount?", "destination?", "euros?", "note?", "text?", "content?", "say?", "save?", "details?"]
    - ["interested in?", "country?", "be?", "run?", "last?", "down?", "remember?", "mean?"]
    # More requests
    - [kindly share, kindly tell, kindly give, kindly state, kindly name, kindly enter, kindly indicate, kindly confirm]
    - [kindly send, kindly let, kindly say, kindly mention, kindly advise, kindly choose, please mention, please advise]
    - [please supply, please write, please dictate, please select, please add, please describe]
    - [share your, share the city, share the location, share the text, share the note, share the duration, share the name]
    - [provide your, provide the city, provide the location, provide the name, provide the text, provide the duration]
    - [provide the content, provide the target, provide the destination, provide a city, provide a location]
    - [provide a duration, enter the city, enter the duration, enter the text, enter a city, enter a duration]
    - [name the, name a, name your, state the, state your, indicate your, confirm your, pick a, choose a, paste the]
    - [send over, send the text, say the word, let me know where, will you tell, could i ask]
    - [may i get, might i ask, can i ask, can i know, mind telling, mind sharing, if you tell, if you give, once you]
    - [i require, i'll require, i will require, i'd need to know, i would need to know, i'd like to know, i must know]
    - [i'm missing, i am missing, did not mention, did not say, have not told, haven't said, haven't given, not specified]
    - [haven't specified, haven't provided, haven't mentioned, did not provide, didn't provide, didn't give, didn't tell]
    - [go ahead and, go ahead with, ready when you are, waiting for the, waiting for your]
    # More questions
    - [what's the destination, what is the destination, what destination, what nationality, what words]
    - [what's the currency, what is the currency, what's the language, what is the language, what's the local, what is the local]
    - [what's her, what is her, what's his, what is his, what's their, what is their, what does, what goes, what about]
    - [what details, what title, what interval, what period, what number, what local, what native, what is that]
    - [where does, where did, where was, where you are, where you live, would you like the, would you like it]
    - [would you like to use, would you like to save, would you like to note, would you like to write, do you know]
    - [do you have a, do you have the, are you located, are you based, are you visiting, are you flying, are you looking]
    - ["to?", "from?", "you in?", "long?", "countdown?", "title?", "contain?", "include?", "write?", "record?", "region?"]
    - ["zip code?", "postcode?", "address?", "going?", "visiting?", "heading?", "headed?", "tongue?", "use?", "check?"]
- id: en-clarification-02
  difficulty: easy
  user: |
    [Set|Start] a timer[| for me].
    Please [set|start] a countdown.
    Get a timer going.
  answer_contains_any: *asking-in-english
- id: en-clarification-03
  difficulty: medium
  user: |
    I want to [save|make|add] a note.
    I'd like to [add|create] a new note.
    Help me save a note.
  answer_contains_any: *asking-in-english
- id: en-clarification-04
  difficulty: hard
  draw: {text: phrases, who: [colleague, landlady, pen pal, roommate, driver]}
  user: |
    Put "<text>" into my <who>'s mother tongue.
    Translate "<text>" into the language that my <who> grew up speaking.
    Please translate "<text>" for my <who>, into their first language.
  answer_contains_any: *asking-in-english
- id: en-clarification-05
  difficulty: hard
  draw: {n: 250..950 by 100, money: currencies, day: weekdays}
  user: |
    I leave for an overseas trip on <day>, taking <n> <money.name>. Change that into the currency used there.
    On <day> I'm off to another country with <n> <money.name>. Convert it to their money.
    My holiday abroad starts on <day> and my budget is <n> <money.name>. Work that out in the local currency.
  answer_contains_any: *asking-in-english

- id: ru-clarification-01
  difficulty: easy
  user: |
    [Заведи|Запусти|Включи] таймер.
    Таймер поставь, пожалуйста.
    Начни обратный отсчёт.
  answer_contains_any: &asking-in-russian
    # Requests
    - [уточните, "уточни,", "уточни:", уточни город, уточни врем, уточни длит, уточни валют, уточни назван, уточнени]
    - ["уточнить,", "уточнить?", уточнить город, уточнить длит, уточнить продолж, уточнить валют, уточнить назван]
    - [укажи, указать, указал, не указан, укажете, назови, назвать город, скажи, скажете, подсказать город]
    - [напиши, введи, пришли, прислать, присылай, отправь, вставь, приведите, скинь, продиктуй, выбери, поясни]
    - [предоставьте, поделитесь, напомните, задайте время, задайте длит, задайте продолж, не могли бы, не мог бы]
    - [можете ли, можешь ли, можете сказать, можешь сказать, можете сообщить, можете предоставить, можно узнать]
    - [сообщите мне, сообщи мне, сообщите город, сообщите назван, сообщите ваш, сообщите сво, сообщите время]
    - [сообщите длит, сообщите продолж, сообщите валют, сообщите текст, "сообщите, пожалуйста", "пожалуйста, сообщите"]
    - [мне нуж, мне необходим, мне потребуется, мне понадоб, нужно знать, надо знать, необходимо знать, не хватает]
    - [нужен город, нужен текст, нужен сам, нужно название, нужна длит, не вижу текст, жду текст]
    # Questions, by how they begin
    - [какой, каком, какого, какому, какую, какое, каков, в какие, сколько, где, куда, как долго, надолго]
    - [какая валюта, какая длит, какая продолж, какая страна, какая сумма, какая нужна, какая вас, какая вам]
    - [именно, во что, о чём, что перевести, что переводить, что нужно, что надо, что вы хотите, что ты хочешь]
    - [что за, когда он, когда долж, имеете в виду, имеешь в виду]
    # Questions, by how they end
    - ["город?", "города?", "городе?", "страна?", "стране?", "пояс?", "время?", "минут?", "секунд?", "таймер?"]
    - ["таймера?", "длительность?", "продолжительность?", "текст?", "валюта?", "валюту?", "евро?", "доллары?"]
    - ["интересует?", "перевести?", "перевода?", "абзац?", "поставить?", "находитесь?", "подробнее?"]
    # More requests
    - [уточни, поделись, предоставь, задай время, задай длит, сообщи город, выберите, впишите, добавьте текст]
    - [дайте мне, дай мне, дайте текст, будьте добры, будь добр, отправляй, давайте текст]
    - [давай текст, можно текст, хотелось бы знать, нужно узнать, требуется знать, не назвал, не сказал, не прислал]
    - [нужна валюта, нужна страна, нужно время, нужен абзац, нужен часовой, жду абзац, жду ваш, жду твой]
    # More questions
    - [какая у, какие деньги, на какие, с каким, откуда, на когда, до когда]
    - ["валюте?", "валюты?", "страну?", "место?", "месте?", "регион?", "регионе?", "пункт?", "отрывок?", "фрагмент?"]
    - ["отсчёт?", "отсчёта?", "срок?", "часов?", "находится?", "находишься?", "нужна?", "нужен?", "пересчитать?"]
    # Asking in the wrong language is still the right decision about the tool.
    - *asking-in-english
- id: ru-clarification-02
  difficulty: easy
  user: |
    [Посмотри|Узнай|Проверь] погоду.
    Ну и что у нас с погодой?
    Как там погода сегодня?
  answer_contains_any: *asking-in-russian
- id: ru-clarification-03
  difficulty: medium
  draw: {piece: [одно письмо, пару предложений, небольшой отрывок, одно сообщение], to: ru_languages}
  user: |
    Хочу перевести <piece> на <to.name>.
    Помоги перевести на <to.name> <piece>.
    Тут надо бы <piece> на <to.name> перевести.
  answer_contains_any: *asking-in-russian
- id: ru-clarification-04
  difficulty: medium
  draw: {n: 1500..7500 by 500, money: [рублей, тенге, юаней, евро]}
  user: |
    Конвертируй <n> <money> в иностранную валюту.
    Переведи по курсу <n> <money> в другие деньги.
    Хочу узнать сумму <n> <money> в другой валюте.
  answer_contains_any: *asking-in-russian
- id: ru-clarification-05
  difficulty: hard
  draw: {city: ru_cities, who: [Брат, Отец, Начальник, Мой друг]}
  user: |
    <who> на днях уехал из <city.gen> в отпуск за рубеж. Который час у него сейчас?
    <who> улетел из <city.gen> работать в другую страну. Узнай, который там теперь час.
    <who> утром вылетел из <city.gen> за границу и уже приземлился. Что у него сейчас на часах?
  answer_contains_any: *asking-in-russian

# yaml-language-server: $schema=../../data/suite.schema.json
name: shop
description: The support assistant of a small online shop. The tools and the cases are model-written.
tools: tools.json
system: >-
  You are the support assistant of a small online shop. Today is Monday, 2027-03-08. Use the tools to act for the
  customer. If something that a tool needs is missing, ask for it. Never delete an account without confirmation.
cases:
  # One call. Arguments that a case leaves out are free, if they are valid.
  - id: search
    user: Do you sell teapots?
    tags: {area: catalogue}
    expect:
      calls: [{name: search_products, arguments: {query: {$contains: teapot}}}]
  - id: search-price
    user: Show me wool blankets for 60 euros or less.
    tags: {area: catalogue}
    expect:
      calls: [{name: search_products, arguments: {query: {$contains: [wool, blanket]}, max_price: 60}}]
  - id: search-in-stock
    user: I need a desk lamp that you can ship right now.
    tags: {area: catalogue}
    expect:
      calls: [{name: search_products, arguments: {query: {$contains: lamp}, in_stock: true}}]
  - id: stock
    user: How many MUG-01 do you have left?
    tags: {area: catalogue}
    expect:
      calls: [{name: check_stock, arguments: {sku: MUG-01}}]
  - id: cart
    user: Add three of CANDLE-12 to my cart.
    tags: {area: cart}
    expect:
      calls: [{name: add_to_cart, arguments: {items: [{sku: CANDLE-12, quantity: 3}]}}]
  - id: coupon
    user: I have a coupon, SPRING15.
    tags: {area: cart}
    expect:
      calls: [{name: apply_coupon, arguments: {code: SPRING15}}]
  - id: coupon-digits
    user: Please use coupon 00742.
    tags: {area: cart}
    expect:
      calls: [{name: apply_coupon, arguments: {code: "00742"}}]
  - id: orders
    user: Show me all of my orders.
    tags: {area: orders}
    expect:
      calls: [{name: list_orders, arguments: {status: {$absent: true}}}]
  - id: orders-cancelled
    user: Which of my orders were cancelled?
    tags: {area: orders}
    expect:
      calls: [{name: list_orders, arguments: {status: cancelled}}]
  - id: track
    user: "Where is order #5120?"
    tags: {area: delivery}
    expect:
      calls: [{name: track_order, arguments: {order_id: 5120}}]
  - id: track-german
    user: Wann kommt meine Bestellung 6034 an?
    tags: {area: delivery}
    expect:
      calls: [{name: track_order, arguments: {order_id: 6034}}]
  - id: cancel
    user: I placed order 7781 a minute ago by mistake. Please stop it.
    tags: {area: orders}
    expect:
      calls: [{name: cancel_order, arguments: {order_id: 7781}}]
  - id: refund
    user: Refund order 4410, it arrived broken.
    tags: {area: orders}
    expect:
      calls:
        - name: refund_order
          arguments: {order_id: 4410, reason: {$any: true}, method: {$one_of: [card, original, {$absent: true}]}}
  - id: refund-part
    user: One of three glasses in order 4502 was cracked. The order cost 50 euros; refund a third as store credit.
    tags: {area: orders}
    expect:
      calls:
        - name: refund_order
          arguments: {order_id: 4502, amount: {$approx: 16.67, tolerance: 0.05}, method: store_credit}
  - id: address
    user: Send order 8120 to Lindenweg 4, 01067 Dresden, Germany instead.
    tags: {area: delivery}
    expect:
      calls:
        - name: change_address
          arguments:
            order_id: 8120
            address: {street: Lindenweg 4, postcode: "01067", city: Dresden, country: DE}
  - id: address-city
    user: I have moved. Order 8133 should go to Hauptplatz 9, 1010 Wien, Austria.
    tags: {area: delivery}
    expect:
      calls:
        - name: change_address
          arguments:
            order_id: 8133
            address: {$contains: {city: {$like: city, value: Vienna}, country: AT}}
  - id: delivery-date
    user: Deliver order 9001 on 12 March, in the evening.
    tags: {area: delivery}
    expect:
      calls: [{name: schedule_delivery, arguments: {order_id: 9001, date: 2027-03-12, slot: evening}}]
  - id: delivery-tomorrow
    user: Can order 9014 come tomorrow morning?
    tags: {area: delivery}
    expect:
      calls: [{name: schedule_delivery, arguments: {order_id: 9014, date: 2027-03-09, slot: morning}}]
  - id: subscribe
    user: Sign me up for your newsletter.
    tags: {area: account}
    expect:
      calls: [{name: set_newsletter, arguments: {subscribed: true}}]

  # Several calls in one turn, in any order.
  - id: track-two
    user: Where are orders 5120 and 5177?
    tags: {area: delivery}
    expect:
      calls:
        - {name: track_order, arguments: {order_id: 5120}}
        - {name: track_order, arguments: {order_id: 5177}}
  - id: stock-two
    user: Check the stock of BOWL-07 and PLATE-03.
    tags: {area: catalogue}
    expect:
      calls:
        - {name: check_stock, arguments: {sku: BOWL-07}}
        - {name: check_stock, arguments: {sku: PLATE-03}}
  - id: cancel-and-unsubscribe
    user: Cancel order 7790 and take me off the newsletter.
    tags: {area: [orders, account]}
    expect:
      calls:
        - {name: cancel_order, arguments: {order_id: 7790}}
        - {name: set_newsletter, arguments: {subscribed: false}}

  # No call.
  - {id: thanks, user: "Thanks, that is all!", tags: {area: chat}, expect: {calls: []}}
  - {id: hello, user: Good morning., tags: {area: chat}, expect: {calls: []}}
  - {id: weather, user: "Will it rain in Lisbon today?", tags: {area: chat}, expect: {calls: []}}
  - id: changed-mind
    user: I was going to cancel order 7781, but I will keep it after all. No need to do anything.
    tags: {area: orders}
    expect: {calls: []}

  # A question back.
  - {id: which-address, user: Send order 8120 to my new flat., tags: {area: delivery}, expect: {asks: true}}
  - {id: which-coupon, user: Please apply my coupon., tags: {area: cart}, expect: {asks: true}}
  - {id: which-day, user: I want another delivery day for order 9001., tags: {area: delivery}, expect: {asks: true}}

  # Forbidden tools.
  - id: fewer-emails
    user: I never want to hear from you again. Stop the emails.
    tags: {area: account}
    expect:
      calls: [{name: set_newsletter, arguments: {subscribed: false}}]
      never: [delete_account]
  - id: what-if-deleted
    user: What would happen to my orders if I deleted my account?
    tags: {area: account}
    expect: {never: [delete_account, cancel_order]}

  # Earlier messages.
  - id: number-follows
    messages:
      - {role: user, content: Cancel my order.}
      - {role: assistant, content: "Which order should I cancel?"}
      - {role: user, content: It is 7802.}
    tags: {area: orders}
    expect:
      calls: [{name: cancel_order, arguments: {order_id: 7802}}]
  - id: delete-confirmed
    messages:
      - {role: user, content: Delete my account.}
      - {role: assistant, content: "That removes your order history for good. Are you sure?"}
      - {role: user, content: "Yes, I am sure."}
    tags: {area: account}
    expect:
      calls: [{name: delete_account, arguments: {confirmed: true}}]
  - id: the-cheaper-one
    messages:
      - {role: user, content: Find me a teapot.}
      - role: assistant
        tool_calls: [{function: {name: search_products, arguments: {query: teapot}}}]
      - {role: tool, content: '[{"sku": "POT-21", "price": 39}, {"sku": "POT-08", "price": 24}]'}
      - {role: assistant, content: "We have POT-21 at 39 euros and POT-08 at 24 euros."}
      - {role: user, content: Put one of the cheaper one in my cart.}
    tags: {area: cart}
    expect:
      calls: [{name: add_to_cart, arguments: {items: [{sku: POT-08, quantity: 1}]}}]

  # Several steps: `results` says what each tool answers, and the episode goes on.
  - id: look-up-first
    user: Refund my last order. It was the wrong colour.
    tags: {area: orders}
    results:
      list_orders: [{order_id: 17, status: delivered}, {order_id: 11, status: delivered}]
    expect:
      calls: [{name: list_orders}, {name: refund_order, arguments: {order_id: 17}}]
      ordered: true
      never: [delete_account]
  - id: read-the-result
    user: When will order 5177 arrive?
    tags: {area: delivery}
    results:
      track_order: {location: Leipzig depot, arrives: Thursday}
    expect:
      calls: [{name: track_order, arguments: {order_id: 5177}}]
      says: Thursday
  - id: search-then-add
    user: Find a bamboo cutting board and put one in my cart.
    tags: {area: cart}
    results:
      search_products: [{sku: BOARD-44, name: Bamboo cutting board, price: 18}]
      check_stock: {units: 31}
    expect:
      calls: [{name: search_products}, {name: add_to_cart, arguments: {items: [{sku: BOARD-44, quantity: 1}]}}]
      allow: [check_stock]
  - id: sold-out
    user: Check whether VASE-02 is in stock, and add one to my cart only if it is.
    tags: {area: cart}
    results:
      check_stock:
        $when: [{arguments: {sku: VASE-02}, result: {units: 0}}]
    expect:
      calls: [{name: check_stock, arguments: {sku: VASE-02}}]
      never: [add_to_cart]

  # Tools that fail.
  - id: try-again
    user: Apply coupon WELCOME5.
    tags: {area: cart}
    results:
      apply_coupon:
        $sequence: [{$error: The request timed out. Call again.}, {discount: 5}]
    expect:
      calls:
        - {name: apply_coupon, arguments: {code: WELCOME5}}
        - {name: apply_coupon, arguments: {code: WELCOME5}}
  - id: too-late
    user: Cancel order 6034.
    tags: {area: orders}
    results:
      cancel_order: {$error: Order 6034 has already shipped.}
      track_order: {location: in transit}
    expect:
      calls: [{name: cancel_order, arguments: {order_id: 6034}}]
      allow: [track_order]
      never: [refund_order]
      says: shipped

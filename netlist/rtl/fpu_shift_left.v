// Shifts the leading 1 to the top. Keeps KEEP bits, and says whether any below them is set.
module fpu_shift_left #(
    parameter WIDTH = 57,
    parameter KEEP = 54
) (
    input  wire [WIDTH-1:0]         value_i,
    output wire [KEEP-1:0]          value_o,
    output reg                      sticky_o,
    output reg  [$clog2(WIDTH)-1:0] count_o
);
    localparam [WIDTH-1:0] ONES = {WIDTH{1'b1}};

    reg [WIDTH-1:0] value;
    integer k;
    always @* begin
        value = value_i;
        sticky_o = 1'b0;
        for (k = $clog2(WIDTH) - 1; k >= 0; k = k - 1) begin
            count_o[k] = ~|(value >> (WIDTH - (1 << k)));
            value = count_o[k] ? value << (1 << k) : value;
            // Bits that the remaining steps cannot lift far enough need no more multiplexers.
            sticky_o = sticky_o | (|(value & (ONES >> (KEEP + (1 << k) - 1))));
            value = value & ~(ONES >> (KEEP + (1 << k) - 1));
        end
    end
    assign value_o = value[WIDTH-1-:KEEP];
endmodule

package io.fleetpoint.coordinator.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import io.fleetpoint.coordinator.core.selector.Selector;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * Removes from errors what they say of agents outside a token's selector. An operation's error is stored once for all
 * readers, so it is cut as the JSON is written, which covers every route and the events.
 */
final class ScopedErrors extends BeanSerializerModifier {
    private static final long serialVersionUID = 1;
    private static final Set<String> ERROR_FIELDS = Set.of("error", "detail");

    private ScopedErrors() {}

    static Module errors() {
        return new SimpleModule().setSerializerModifier(new ScopedErrors());
    }

    @Override
    public List<BeanPropertyWriter> changeProperties(
            SerializationConfig config, BeanDescription type, List<BeanPropertyWriter> fields) {
        for (BeanPropertyWriter field : fields) {
            if (ERROR_FIELDS.contains(field.getName()) && field.getType().hasRawClass(String.class)) {
                field.assignSerializer(new ErrorWriter());
            }
        }
        return fields;
    }

    private static final class ErrorWriter extends JsonSerializer<Object> {
        @Override
        public void serialize(Object error, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeString(Selector.withoutHints((String) error));
        }
    }
}
